"""The words that more than one view shows. The phone page imports each text constant here from `labels.js`."""

from clippy.model.snapshot import State

# On a card
ANSWER_IN_TERMINAL = "Answer in terminal"
NOTE = "Note"
MORE = "More"
SHOW_THE_REST = "Show the rest"
WHAT_CHANGED = "What changed"
RAW = "Raw"
NO_TEXT = "The agent gave no text. See its terminal."
COPY_THE_TEXT = "Copy the text"
CHOOSE_MODE = "Once approved, go on in this mode:"
PRESSES_IGNORED = "A different request. Presses are ignored for a moment."
DIFFERENT_REQUEST = "A different request. Read it before you answer."

# For a session
GO_TO_TERMINAL = "Go to terminal"
GO_TO_WINDOW = "Go to window"
STOP = "Stop"
RESUME = "Resume"
PROMPT_HINT = "Its next prompt"
SEND = "Send"
SENDING = "Sending…"

# Views
USAGE = "Usage"
CONVERSATION = "Conversation"
REPLY = "Reply"
THIS_TURN = "This turn"
WHOLE_SESSION = "Whole session"
COMPARING = "Comparing the files…"

STATES = {
    State.WAITING: "Needs you",
    State.WORKING: "Working",
    State.DONE: "Done",
    State.FAILED: "Failed",
    State.IDLE: "Idle",
}


def go_to(*, driven: bool) -> str:
    """A driven session has no terminal, only its window."""
    return GO_TO_WINDOW if driven else GO_TO_TERMINAL
