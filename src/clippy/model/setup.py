from clippy.model import Frozen


class SetupOffer(Frozen, frozen=True):
    """An install that Clippy would make if the user agreed."""

    agent: str
    title: str
    explanation: str
    diff: str = ""  # empty when the install cannot be made; `explanation` says why
    place: str = ""
    replaces_original: bool = False
    in_inbox: bool = False  # these hooks were lost, and an inbox item asks about them: a start need not ask too
    label: str = ""  # the agent's name as the user knows it
    found: bool = True  # False for the default agent, on a machine that has none
    remarks: tuple[str, ...] = ()  # the sentences of `explanation` that a first install would not have
    is_repair: bool = False  # the hooks are installed, but some are missing or out of date


class InstallStatus(Frozen, frozen=True):
    """Whether an agent's hooks are installed."""

    agent: str
    label: str
    status: str
    removable: bool = False
    offer: SetupOffer | None = None  # the install, if one is needed and can be made
