"""The frozen types that all packages share.

An agent's hook becomes an *event* from a *sender*. An event may carry a *request*, whose *action* a person reads
on a *card* and ends with an *answer*. Clients draw a *snapshot*: the *sessions* and the inbox's *items*.
"""

import msgspec

from clippy.errors import ClippyError as ClippyError


class Frozen(msgspec.Struct, frozen=True):
    pass
