from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from clippy.desktop.cards.widgets import Kind
from clippy.desktop.menu_entry import HAS_MENU, is_in_menu, set_in_menu
from clippy.desktop.settings.controls import Group, Switch
from clippy.desktop.settings.keys import KeyRows
from clippy.desktop.settings.page import Page
from clippy.store.autostart import set_start_at_login, starts_at_login

THEMES = {"system": "System", "light": "Light", "dark": "Dark"}
MOTIONS = {"system": "System", "full": "Full", "reduced": "Reduced"}
BUDGETS = {
    "five_hour_budget": ("Five-hour budget", "For each agent that reports no plan limit. 0 is none."),
    "week_budget": ("Week budget", ""),
    "family_week_budget": ("Week budget of a model family", "For a family that is shown apart, such as Opus."),
}


class GeneralPage(Page):
    about = "Changes apply at once."

    def build(self) -> None:
        group = self.group("Clippy")
        self._login = Switch("Start at login", self.theme)
        self._login.setChecked(starts_at_login())
        self._login.clicked.connect(lambda: self.call(partial(set_start_at_login, self._login.isChecked())))
        group.add_row("Start at login", "Clippy stays hidden until an agent needs you.", self._login)
        self._menu = Switch("Show in the applications menu", self.theme)
        self._menu.setChecked(is_in_menu())
        self._menu.clicked.connect(lambda: self.call(partial(set_in_menu, self._menu.isChecked())))
        if HAS_MENU:
            group.add_row("Show in the applications menu", "To start Clippy with no terminal.", self._menu)
        self.add_choice(group, "theme", "Theme", "", THEMES)
        self.add_choice(group, "motion", "Motion", "Reduced keeps the buddies still.", MOTIONS)
        purpose = "Sends your messages, and what each session is doing and was asked, to Claude. It costs tokens."
        self.add_switch(group, "buddy_chat", "Talk to the buddy", purpose)

        self._keys = KeyRows(self)

        group = self.group("Nudges and holds")
        self.add_number(group, "nudge_secs", "Nudge interval", "How often a waiting buddy reminds you.", "seconds")
        self.add_switch(
            group, "repeat_review_nudges", "Nudge for finished turns too", "Off: a review is announced once."
        )
        purpose = "Where the terminal shows no prompt meanwhile. Then the request goes back to it."
        self.add_number(group, "approval_hold_secs", "Hold an approval", purpose, "seconds")
        self.add_number(group, "question_hold_secs", "Hold a question", "", "seconds")
        self.add_switch(group, "hold_unattended", "Hold unattended runs", "Scripts and one-shot runs get cards too.")

        group = self.group("Context and budgets")
        purpose = "A buddy looks stressed once this much of its context is used."
        self.add_number(group, "stress_percent", "Stress threshold", purpose, "percent")
        for key, (title, purpose) in BUDGETS.items():
            self.add_number(group, key, title, purpose, "tokens")

        self._add_history(self.group("History"))
        path = self.client.paths.settings
        self.group("The file").add_row(
            "Edit it by hand", f"{path}\nYour comments are kept.", self.button("Open", self._open, "Open the file")
        )

    def undo(self) -> None:
        super().undo()
        self._menu.setChecked(is_in_menu())
        self._login.setChecked(starts_at_login())

    def _add_history(self, group: Group) -> None:
        def ask(asking: bool, text: str) -> None:
            had_keyboard = clear.hasFocus() or really.hasFocus() or keep.hasFocus()
            clear.setVisible(not asking)
            really.setVisible(asking)
            keep.setVisible(asking)
            note.show_text(text)
            if had_keyboard:
                (keep if asking else clear).setFocus()

        def wipe() -> None:
            self.call(self.client.clear_history, lambda _: ask(False, "The history is cleared."))

        self.add_switch(group, "history", "Keep a history", "Requests and their outcomes, on this computer only.")
        self.add_number(group, "history_days", "Keep it for", "", "days")
        purpose = "Forget every request and every session's day."
        clear = self.button("Clear…", lambda: ask(True, "This cannot be undone."), "Clear history")
        really = self.button("Clear it", wipe, kind=Kind.WARNING)
        keep = self.button("Keep it", lambda: ask(False, purpose))
        note = group.add_row("Clear the history", purpose, clear, really, keep)
        ask(False, purpose)

    def _open(self) -> None:
        def create_file() -> None:
            if not path.exists():
                self.client.configure({})

        def show(_: None) -> None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
                self.error_changed.emit("No program is set up to open settings.toml: open it in your editor.")

        path = self.client.paths.settings
        self.call(create_file, show)
