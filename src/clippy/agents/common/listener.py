"""A listener for an agent that runs in one terminal process and keeps a JSON Lines transcript."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import PurePath
from typing import Any, ClassVar, Generic, TypeVar

from clippy.agents.common.launcher import InstalledHooksLauncher
from clippy.agents.common.print_mode import is_in_print_mode
from clippy.agents.conversation import Entry, Message
from clippy.agents.jsonl_ends import latest_rows
from clippy.agents.protocol import AgentHost, HookCall, MessageChannels, PendingHook
from clippy.agents.remembered import remember
from clippy.describe import cards
from clippy.describe.file_reader import FileReader
from clippy.model.actions import Action, Command
from clippy.model.events import ConversationEnd, DialogOpened, Observation, SeenDialog, SessionInfo, ToolUse
from clippy.store.paths import Paths

Memory = TypeVar("Memory")
RECENT_ROWS = 200
WAITING = "Waiting in the terminal"


class TerminalListener(ABC, Generic[Memory]):
    """`Memory` is what a subclass keeps about each session between two hooks."""

    label: ClassVar[str]
    launcher: ClassVar[InstalledHooksLauncher]

    def __init__(
        self,
        host: AgentHost,
        paths: Paths,
        disk: FileReader,
        memory: Callable[[], Memory],
        entries: Callable[[Any], Iterable[Entry]],
    ) -> None:
        """`disk` is that of the machine on which the agent runs."""
        self.host, self.paths, self.disk = host, paths, disk
        self._new_memory, self._entries = memory, entries
        self.memories: dict[str, Memory] = {}
        self._senders: dict[str, tuple[object, SessionInfo]] = {}

    async def hear(self, call: HookCall) -> PendingHook | None:
        memory = remember(self.memories, call.session_id, self.memories.get(call.session_id) or self._new_memory())
        # Finding the sender reads the disk while the agent waits, so it is done again only if something has changed.
        facts = call.pid, call.inner_pid, text_in(call, "cwd"), text_in(call, "transcript_path")
        known_facts, sender = self._senders.get(call.session_id, (None, None))
        if sender is None or not sender.transcript or facts != known_facts:
            sender = await asyncio.to_thread(self._sender_of, call, memory)
        remember(self._senders, call.session_id, (facts, sender))
        return await self.handle(call, sender, memory)

    @abstractmethod
    async def handle(self, call: HookCall, sender: SessionInfo, memory: Memory) -> PendingHook | None: ...

    def transcript_of(self, call: HookCall, memory: Memory) -> str:
        return text_in(call, "transcript_path")

    def _sender_of(self, call: HookCall, memory: Memory) -> SessionInfo:
        return SessionInfo(
            call.session_id,
            self.launcher.program,
            self.label,
            folder=text_in(call, "cwd"),
            pid=call.pid,
            transcript=self.transcript_of(call, memory),
            attended=not is_in_print_mode(call.pid, self.launcher.program),
            takes_prompts=True,
            inner_pid=call.inner_pid,
        )

    def restored_dialog(self, sender: SessionInfo, action: Action, call: ToolUse, age: float) -> list[Observation]:
        """For a session that waited when Clippy stopped, and whose transcript ends with this unanswered call."""
        if sender.session_id in self.memories:  # its hooks have said more since
            return []
        notice = notice_of(action, sender.folder, sender.folder, call, self.disk)
        return [SeenDialog(notice.title, notice.detail, age, call)]

    @abstractmethod
    def look(self, sender: SessionInfo, dialogs: int) -> Sequence[Observation]: ...

    def files_of(self, sender: SessionInfo) -> Sequence[str]:
        return [sender.transcript] if sender.transcript else []

    def terminals(self, sender: SessionInfo) -> list[int]:
        return [sender.pid] if sender.pid else []

    def ways(self, sender: SessionInfo) -> MessageChannels:
        return self.launcher.channels(sender)

    def conversation_end(self, sender: SessionInfo) -> ConversationEnd:
        entries = (entry for row in recent_rows(sender.transcript) for entry in self._entries(row))
        replies = (entry.text for entry in entries if isinstance(entry, Message) and entry.role == "agent")
        return ConversationEnd(tuple(replies), self.launcher.resume_command(sender))


def text_in(call: HookCall, key: str) -> str:
    return value if isinstance(value := call.payload.get(key), str) else ""


def recent_rows(transcript: str) -> Iterable[dict[str, Any]]:
    """Newest first."""
    return islice(latest_rows(transcript, dict[str, Any]), RECENT_ROWS)


def epoch_secs(stamp: object) -> float:
    """Takes ISO text or milliseconds. Raises ValueError for anything else."""
    return (
        stamp / 1000
        if isinstance(stamp, int) and abs(stamp) < 10**15
        else datetime.fromisoformat(str(stamp)).timestamp()
    )


def age_of(stamp: object) -> float:
    """A time that cannot be read counts as long ago, so that it overrules no hook."""
    with suppress(ValueError):
        return time.time() - epoch_secs(stamp)
    return time.time()


def command_of(action: Action) -> str:
    return action.text if isinstance(action, Command) else ""


def notice_of(action: Action, folder: str, project: str, call: ToolUse, disk: FileReader) -> DialogOpened:
    """A notice has no labels or cues, so its text says where the action runs and what it risks. This blocks."""
    card = cards.approval(action, folder, project, disk)
    remarks = [f"In {folder}"] if folder and PurePath(folder) != PurePath(project) else []
    remarks += [f"Risk: {risk}" for risk in card.risks]
    return DialogOpened(card.title, "\n\n".join(filter(None, [card.detail, "\n".join(remarks)])), call, verbatim=True)
