"""Saves one view's drafts (unsent text) in the daemon as the user types. The view itself stores nothing."""

import copy
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from clippy.client.calls import Client
from clippy.model import ClippyError
from clippy.model.answers import STILL_SENDING, Answer
from clippy.model.drafts import CHAT, ITEM, MAX_DRAFT_CHARS, TOO_LONG_TO_SAVE, Draft, SavedDraft
from clippy.model.history import ClosedBy
from clippy.model.snapshot import Snapshot


class DraftSaver:
    """A view edits `saver[key]` in place, and then calls `changed`. `flush`, `load`, `answer` and `send` block."""

    def __init__(self, client: Client, view: str) -> None:
        self.client = client
        self.view = view
        self.on_refused: Callable[[ClippyError], object] = lambda _: None
        self._drafts: dict[str, Draft] = {}
        self._moves: dict[str, str] = {}  # the key of a launch's draft, to that of the session that has taken its place
        self._too_long: set[str] = set()
        self._pending: dict[str, Draft] = {}  # a copy of the latest unsaved draft for each key
        self._is_saving = False
        self._state_lock = threading.Lock()  # guards the two fields above; never held during a call
        self._call_lock = threading.Lock()  # one call at a time, so that saves arrive in order

    def __getitem__(self, key: str) -> Draft:
        return self._drafts.setdefault(self._moves.get(key, key), Draft())

    def load(self) -> None:
        """Restores the drafts that this view saved before it last stopped."""
        for saved in self.client.drafts(self.view):
            self._drafts.setdefault(saved.key, saved.draft)

    def changed(self, key: str) -> None:
        draft = self[key]
        if len(draft.text) <= MAX_DRAFT_CHARS:
            self._too_long.discard(key)
            with self._state_lock:
                self._pending[key] = copy.deepcopy(replace(draft, values={}))
            self._save_in_thread()
        elif key not in self._too_long:
            self._too_long.add(key)
            self.on_refused(ClippyError(TOO_LONG_TO_SAVE))

    def set_note(self, key: str, note: str) -> None:
        self[key].note = note
        self.changed(key)

    def follow(self, snapshot: Snapshot) -> None:
        """Forgets the drafts whose card or session has closed. The daemon has sent them, or shows them as notices."""
        if not self._drafts:
            return
        for item in snapshot.items:
            if item.replaces and ITEM + item.replaces in self._drafts:
                self._drafts[ITEM + item.id] = self._drafts.pop(ITEM + item.replaces)
        open_keys = {ITEM + item.id for item in snapshot.items} | {CHAT + each.id for each in snapshot.live_sessions}
        self._moves = {old: new for old, new in self._moves.items() if old not in open_keys and new in open_keys}
        for session in snapshot.live_sessions:  # a launch is listed under its own id until its agent's first hook
            old, new = CHAT + session.launch, CHAT + session.id
            if session.launch and old not in open_keys and self._drafts.get(old, Draft()).text:
                self._drafts[new], self._moves[old] = self._drafts.pop(old), new
        for key in self._drafts.keys() - open_keys:
            if key.startswith((ITEM, CHAT)):
                del self._drafts[key]
        self._save_in_thread()  # a save may have failed while the daemon was stalled

    def flush(self) -> None:
        with self._call_lock:
            while True:
                with self._state_lock:
                    if not self._pending:
                        return
                    key, draft = next(iter(self._pending.items()))
                self.client.save_draft(SavedDraft(self.view, key, draft))
                with self._state_lock:
                    if self._pending[key] is draft:
                        del self._pending[key]

    def close(self) -> None:
        with suppress(ClippyError):  # the view reports a lost daemon itself
            self.flush()

    def answer(self, item_id: str, answer: Answer, via: ClosedBy = ClosedBy.COMMAND_LINE, *, press: str = "") -> str:
        """Saves the draft first, because the daemon shows it in a notice if the answer carries no text."""
        self.flush()
        outcome = self.client.answer(item_id, answer, via, press=press, view=self.view)
        if outcome != STILL_SENDING:
            self._drafts.get(ITEM + item_id, Draft()).clear()
        return outcome

    def send(self, session_id: str, text: str) -> str:
        """After an error, the draft is the only copy of the text. After a success, the caller empties it."""
        self.flush()
        return self.client.send(session_id, text, view=self.view)

    def typed(self) -> list[SavedDraft]:
        """Returns every draft that has text, since a crashed daemon may have lost them."""
        with self._state_lock:
            latest = self._pending | self._drafts
        return [SavedDraft(self.view, key, replace(draft, values={})) for key, draft in latest.items() if draft.text]

    def _save_in_thread(self) -> None:
        with self._state_lock:
            if self._is_saving or not self._pending:
                return
            self._is_saving = True
        threading.Thread(target=self._save, daemon=True).start()

    def _save(self) -> None:
        try:
            self.flush()
        except ClippyError:
            return  # they stay pending, for the next keystroke, snapshot or flush
        finally:
            with self._state_lock:
                self._is_saving = False
        self._save_in_thread()


def save_again(client: Client, drafts: Iterable[SavedDraft]) -> None:
    """Saves drafts in a restarted daemon, which turns the drafts of closed cards into notices."""
    for saved in drafts:
        with suppress(ClippyError):
            client.save_draft(saved)
