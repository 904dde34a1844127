"""The keys that the desktop and the terminal share. The letters that answer a card are in `card_actions`."""

from typing import NamedTuple


class Shortcut(NamedTuple):
    letter: str
    action: str  # a word or two, for a line of hints
    has_ctrl: bool = False

    @property
    def label(self) -> str:
        """As people write it. Qt's `QKeySequence` reads this form too."""
        return f"Ctrl+{self.letter.upper()}" if self.has_ctrl else self.letter

    @property
    def hint(self) -> str:
        return f"{self.label} {self.action}"

    @property
    def on_desktop(self) -> str:
        """As `key_name` returns it."""
        return self.label.lower()

    @property
    def in_terminal(self) -> str:
        """As prompt_toolkit names it."""
        return f"c-{self.letter}" if self.has_ctrl else self.letter


# On a card, in the reader and in the terminal inbox
NOTE = Shortcut("n", "note")
COMMENT = Shortcut("c", "comment")
CHANGES = Shortcut("v", "view changes")
UNFOLD = Shortcut("u", "unfold")
SEARCH = Shortcut("/", "search")
PREVIOUS_FILE = Shortcut("[", "previous file")
NEXT_FILE = Shortcut("]", "next file")

# On the board and in Drive mode, where a letter alone is typed into a box
PROMPT = Shortcut("p", "prompt", has_ctrl=True)
STOP = Shortcut("k", "stop", has_ctrl=True)
GO_TO = Shortcut("o", "go to terminal", has_ctrl=True)
NEXT_VIEW = Shortcut("n", "next view", has_ctrl=True)
NEXT_WAITING = Shortcut("f", "next that waits", has_ctrl=True)
ENDED_TODAY = Shortcut("e", "ended today", has_ctrl=True)
