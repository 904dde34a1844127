"""The process that owns all state. It only wires: the rules are in `core`.

The *hub* runs the desk and carries out its replies. Agents come in by the *hook door*, on a Unix socket or the
loopback port; clients come in by the *control door*. The *patrol* notices what no hook reports.
"""

import sys

from clippy.store.paths import Paths


def run(paths: Paths) -> None:
    # The daemon speaks no TLS, and aiohttp would spend 3 MiB on it at import, mostly for root certificates.
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]
    from clippy.daemon.server import serve

    serve(paths)
