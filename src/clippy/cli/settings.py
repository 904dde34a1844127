"""`clippy settings`: the way to the window where there is no tray and no buddy."""

from clippy.client.calls import Client
from clippy.model import ClippyError
from clippy.store.paths import Paths


def settings() -> None:
    paths = Paths.find()
    try:
        Client(paths).open_settings()
    except ClippyError as error:
        raise ClippyError(f"{str(error).rstrip('.')}. The settings are also in {paths.settings}.") from error
