"""GNOME Shell. It tells any program the idle time; windows and hotkeys go through Clippy's extension."""

import msgspec
from jeepney import DBusAddress, MatchRule, Message

from clippy.client.calls import Client
from clippy.desktop import gnome_extension
from clippy.desktop.platform.addon import Addon
from clippy.desktop.platform.keys import TAKEN, Combination
from clippy.desktop.platform.session_bus import FAILURES, SessionBus
from clippy.desktop.platform.wayland.compositor import REPLY_SECS, Compositor, Layout
from clippy.model import ClippyError

NAME = "org.clippy.Shell"
EXTENSION = DBusAddress("/org/clippy/Shell", NAME, NAME)
IDLE_MONITOR = DBusAddress(
    "/org/gnome/Mutter/IdleMonitor/Core", "org.gnome.Mutter.IdleMonitor", "org.gnome.Mutter.IdleMonitor"
)
MODIFIERS = {"ctrl": "<Control>", "alt": "<Alt>", "shift": "<Shift>", "super": "<Super>"}
INSTALL = "Install Clippy's GNOME extension in Settings → Agents, then log out and in again."
NOT_RUNNING = "Its Clippy extension is not running: log out and in again, and check that it is on in Extensions."


class Extension(Addon):
    name = "GNOME extension"
    explanation = (
        "GNOME hides other programs' windows from me. With my small extension I can sit on your terminal, take you "
        "to it, stay quiet while you are in it, and catch hotkeys. It starts to work at your next login."
    )

    def is_installed(self, client: Client) -> bool:
        return gnome_extension.is_current()

    def install(self, client: Client) -> str:
        gnome_extension.install()
        return "The extension is installed. Log out and in again, so that GNOME loads it."

    def remove(self, client: Client) -> str:
        gnome_extension.remove()
        return "The extension is removed."


class Gnome(Compositor):
    addon = Extension()

    def __init__(self) -> None:
        super().__init__()
        self.name = "GNOME"
        # A new extension needs a new login, so this cannot change while Clippy runs.
        self.lists_windows = self.grabs_keys = gnome_extension.folder().exists()
        self.windows_cure = self.keys_cure = NOT_RUNNING if self.lists_windows else INSTALL
        self._grabbed: dict[int, Combination] = {}  # by the Shell's number for it
        self._bus = SessionBus(REPLY_SECS)
        self._bus.subscribe(MatchRule(type="signal", interface=NAME, member="Pressed"), self._on_pressed)
        # The Shell turns extensions off while the screen is locked, and their grabs end with them.
        restarts = MatchRule(type="signal", interface="org.freedesktop.DBus", member="NameOwnerChanged")
        restarts.add_arg_condition(0, NAME)
        self._bus.subscribe(restarts, self._on_new_owner)

    def idle_secs(self) -> float | None:
        try:
            return float(self._bus.call(IDLE_MONITOR, "GetIdletime") / 1000)
        except FAILURES:
            return None

    def layout(self) -> Layout:
        with self.asking(self.windows_cure):
            return msgspec.json.decode(self._bus.call(EXTENSION, "GetLayout"), type=Layout)

    def activate(self, window_id: int) -> None:
        with self.asking(self.windows_cure):
            self._bus.call(EXTENSION, "Activate", "t", window_id)

    def grab(self, combination: Combination) -> None:
        accelerator = "".join(MODIFIERS[name] for name in combination.modifiers) + combination.key
        with self.asking(self.keys_cure):
            number = self._bus.call(EXTENSION, "Grab", "s", accelerator)
        if not number:
            raise ClippyError(TAKEN)
        self._grabbed[number] = combination

    def release_keys(self) -> None:
        if self._grabbed:
            self._grabbed = {}
            with self.asking():
                self._bus.call(EXTENSION, "ReleaseAll")

    def _on_pressed(self, signal: Message) -> None:
        if combination := self._grabbed.get(signal.body[0]):
            self.on_key(combination)

    def _on_new_owner(self, signal: Message) -> None:
        self._grabbed = {}
        if signal.body[2]:
            self.on_grabs_lost()
