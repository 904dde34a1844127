"""What an agent's own files show that its hooks did not report."""

import math

from clippy.core.event_handler import MORE_EXACT, EventHandler
from clippy.core.inbox import InboxEntry
from clippy.core.records import SessionRecord
from clippy.core.state import IN_TERMINAL
from clippy.model import events
from clippy.model.cards import Notice
from clippy.model.events import Observation, ToolUse
from clippy.model.snapshot import State

CLOCK_SLACK_SECS = 2
UNEXPLAINED_SECS = 1  # a dialog with no item gets this long for its hook to arrive, or for its answer to show


class ObservationHandler:
    def __init__(self, handler: EventHandler) -> None:
        self._handler, self.state, self.inbox = handler, handler.state, handler.inbox

    def observe(self, session_id: str, observation: Observation, now: float) -> None:
        """Act on what an agent's files show, unless a hook has reported something later."""
        if not (record := self.state.records.get(session_id)):
            return
        if observation.seconds < -CLOCK_SLACK_SECS and not isinstance(observation, events.SeenContext):
            return  # the clock was set back, so this may be older than any request
        self.state.now = now
        then = now - observation.seconds
        is_after_last_hook = record.heard_at < then
        is_working = record.state is State.WORKING
        dialogs = self.inbox.of(session_id, lambda e: e.dialog_since is not None and e.dialog_since < then)
        match observation:
            case events.SeenContext(context):
                before = record.context
                record.measure(context, then)
                if record.context != before:
                    self.state.touch(session_id)
            case events.SeenTasks(tasks) if tasks != record.tasks:
                record.tasks = tasks
                self.state.touch(session_id)
            case events.SeenDialog() if not record.ended:
                self._infer_dialog(record, observation, now)
            case events.SeenNoDialog():
                record.unexplained_since = None
                self.state.close(dialogs, IN_TERMINAL)
            case events.SeenCallProgress(call):
                # Of two identical requests, only a hook can tell which one ended.
                same = [entry for entry in dialogs if entry.call in (call, ToolUse(call.fingerprint))]
                if len(same) == 1:
                    self.state.close(same, IN_TERMINAL)
            case events.SeenFinished(reply) if is_working and not record.paused and is_after_last_hook:
                self._handler.report(record.sender, events.Finished(reply), now)  # its Stop hook was lost
            case events.SeenFinished(reply, _, float(began_secs)) if self._missed_turn(record, began_secs):
                self._handler.report(record.sender, events.Finished(reply), now)
            case events.SeenIdle() if is_working and not record.paused and is_after_last_hook:
                self._handler.report(record.sender, events.Interrupted("ready"), now)
            case events.SeenFailure(message) if is_working and is_after_last_hook:
                self._handler.report(record.sender, events.Failed(message, observation.can_retry), now)
            case events.SeenWorking() if record.state is State.DONE and is_after_last_hook:
                self._handler.report(record.sender, events.ActivityChanged("thinking…"), now)  # a queued prompt

    def _missed_turn(self, record: SessionRecord, began_secs: float) -> bool:
        """Whether a turn ran whose prompt and end were both lost, though another of its hooks may have come."""
        if record.heard_at < self.state.now - began_secs:
            return True
        if record.turn_ended_at is None or record.state is State.WORKING:
            return False
        return record.turn_ended_at < self.state.epoch_secs - began_secs

    def _infer_dialog(self, record: SessionRecord, dialog: events.SeenDialog, now: float) -> None:
        """Open a notice for a dialog that no hook reported, so that no agent waits unseen."""
        session_id = record.sender.session_id
        known = self.inbox.of(session_id, lambda e: e.blocks_agent and not e.is_detached)
        guesses = [entry for entry in known if entry.dialog_since == -math.inf]  # see `restore_session`
        if len(known) > len(guesses) or not self.state.is_attended(record):
            return
        if not guesses and record.unexplained_since is None:
            record.unexplained_since = now
            self.state.touch(session_id)
        elif guesses or now - (record.unexplained_since or 0) >= UNEXPLAINED_SECS:
            self.state.close(guesses, MORE_EXACT)
            card, since = Notice(dialog.title, dialog.detail, verbatim=True, risks=dialog.risks), now - dialog.seconds
            entry = InboxEntry(self.state.new_id(), session_id, card, now, dialog_since=since, call=dialog.call)
            entry.inferred = True
            self.state.open(entry, now)
