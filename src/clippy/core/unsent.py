"""The rule that typed text is never lost: it is sent, or it stays in a draft or a notice until the user discards it."""

from clippy.core.state import CloseReason, CoreState
from clippy.model import ClippyError
from clippy.model.drafts import CHAT, ITEM, MAX_DRAFT_CHARS, TOO_LONG_TO_SAVE, Draft, SavedDraft, Unsent, UnsentText
from clippy.model.events import CLIPPY, SessionInfo

ORPHANED = "Not sent: you were typing this when Clippy stopped"
INTERRUPTED = "Delivery is unconfirmed: Clippy stopped while it was sending this"


class UnsentTexts:
    def __init__(self, state: CoreState) -> None:
        self.state, self._drafts = state, state.drafts
        self._sending: dict[str, UnsentText] = {}

    def save_draft(self, saved: SavedDraft, now: float) -> None:
        if len(saved.draft.text) > MAX_DRAFT_CHARS:
            raise ClippyError(TOO_LONG_TO_SAVE)
        self.state.now = now
        if not self._owner(saved.key):
            saved = SavedDraft(saved.view, self._drafts.current_key(saved.key), saved.draft)
        if not saved.key.startswith((ITEM, CHAT)) or self._owner(saved.key):
            self._drafts.save(saved)
        elif saved.draft.text and not self._drafts.was_sent(saved.key, saved.view):
            sender, title = self._drafts.closing(saved.key) or (CLIPPY, ORPHANED)
            self._keep_late(UnsentText(sender, title, saved.draft.text))

    def drafts_of(self, view: str) -> list[SavedDraft]:
        return [saved for saved in self._drafts.all() if saved.view == view]

    def close_box(self, key: str, title: str, now: float) -> None:
        """Move the drafts of a text box that no longer exists into notices."""
        self.state.now = now
        for text in self._drafts.close(key, CLIPPY, title):
            self.state.keep_text(UnsentText(CLIPPY, title, text))
        self._drafts.revision += 1

    def begin_sending(self, sender: SessionInfo, text: str) -> str:
        """Until `end_sending` is given the id that this returns, a restart turns the text into a notice."""
        self._sending[send_id := self.state.new_id()] = UnsentText(sender, INTERRUPTED, text)
        self._drafts.revision += 1
        return send_id

    def end_sending(self, send_id: str) -> None:
        if self._sending.pop(send_id, None):
            self._drafts.revision += 1

    def to_store(self) -> Unsent:
        state, own = self.state, []
        notices = (entry for entry in state.inbox if entry.has_unsent_text)
        texts = [UnsentText(state.records[e.session_id].sender, e.card.title, e.card.detail) for e in notices]
        for saved in self._drafts.all():
            if sender := self._owner(saved.key):
                chat_view = saved.view if saved.key.startswith(CHAT) else ""
                texts.append(UnsentText(sender, ORPHANED, saved.draft.text, chat_view))
            else:
                own.append(saved)
        return Unsent((*texts, *self._sending.values()), tuple(own))

    def restore(self, stored: Unsent, now: float) -> None:
        """Call this after the sessions have been restored."""
        self.state.now = now
        for saved in stored.drafts:
            self._drafts.save(saved)
        for unsent in stored.texts:
            if unsent.chat_view and self._owner(key := CHAT + unsent.sender.session_id):
                self._drafts.save(SavedDraft(unsent.chat_view, key, Draft(unsent.text)))
            else:
                self.state.keep_text(unsent)

    def _owner(self, key: str) -> SessionInfo | None:
        """The session of the open card or chat that a key names."""
        state = self.state
        if key.startswith(ITEM) and (entry := state.inbox.get(key.removeprefix(ITEM))):
            return state.records[entry.session_id].sender
        if key.startswith(CHAT) and (record := state.records.get(key.removeprefix(CHAT))) and not record.ended:
            return record.sender
        return None

    def _keep_late(self, unsent: UnsentText) -> None:
        """A view learns a moment late that its card has gone. What it typed meanwhile extends the notice."""
        notices = [e for e in self.state.inbox if e.has_unsent_text and e.card.title == unsent.title]
        if not any(entry.card.detail.startswith(unsent.text) for entry in notices):
            self.state.keep_text(unsent)
            shorter = [entry for entry in notices if unsent.text.startswith(entry.card.detail)]
            self.state.close(shorter, CloseReason("replaced by the whole text"))
