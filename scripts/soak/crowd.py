"""Sessions of every agent, which post to a real daemon. Each event and request has a text of its own."""

import random
import re
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

from clippy.agents.registry import AGENTS
from clippy.model import ClippyError
from clippy.model.answers import Allow, Choose, Deny, Dismiss
from clippy.model.drafts import ITEM, Draft, SavedDraft
from clippy.model.snapshot import Item, Snapshot
from scripts.soak import payloads
from scripts.soak.payloads import Step
from tests.kit import conversations, wire
from tests.kit.home import Home, reply_of
from tests.kit.payloads import captured
from tests.kit.repository import Repository
from tests.kit.transcripts import claude_row, write
from tests.kit.waiting import until

VIEW = "soak"
PATIENCE_SECS = 60
_TEXT = re.compile(r"job \d+")


class Member(NamedTuple):
    agent: str
    folder: Path
    pid: int | str = ""
    transcript: Path | None = None
    repository: Repository | None = None


def text_in(shown: str) -> str:
    return found[0] if (found := _TEXT.search(shown)) else ""


def texts_shown(snapshot: Snapshot) -> set[tuple[str, str]]:
    """Each with its session."""
    of_sessions = {(each.id, text_in(text)) for each in snapshot.sessions for text in (each.prompt, each.activity)}
    return of_sessions | {(item.session_id, text_in(item.card.detail)) for item in snapshot.items}


class Crowd:
    """It also has a client that watches."""

    def __init__(self, home: Home, agents: Sequence[str]) -> None:
        """There is a session, with a live process, for each of `agents`."""
        self.home, self._numbers = home, count()
        self.members = {
            f"s{number}": Member(agent, home.root / f"project-{number % 10}", home.spawn(["sleep", "86400"]).pid)
            for number, agent in enumerate(agents)
        }
        self.holds: dict[str, tuple[str, socket.socket]] = {}  # by text, each with its agent
        self.watched, self.first_seen = Snapshot(), dict[str, float]()
        until(home.client.is_running, PATIENCE_SECS)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        with suppress(ClippyError):
            for self.watched in self.home.client.watch():  # noqa: B020
                for item in self.watched.items:
                    if item.card.kind == "approval":
                        self.first_seen.setdefault(text_in(item.card.detail), time.perf_counter())

    def give_files(self, session: str) -> None:
        """From now on it edits a real repository. A session of Claude Code also writes a transcript."""
        member, repository = self.members[session], Repository(self.home.root / session, {"app.py": "start\n"})
        file = self.home.root / ".claude" / "projects" / "app" / f"{session}.jsonl"
        transcript = write(file, b"") if member.agent == "claude" else None
        self.members[session] = member._replace(folder=repository.folder, transcript=transcript, repository=repository)

    def next_text(self) -> str:
        return f"job {next(self._numbers)}"

    def post(self, step: Step, session: str) -> tuple[str, socket.socket]:
        text, (agent, folder, pid, transcript, repository) = self.next_text(), self.members[session]
        if repository and step == "tool":
            repository.write({"app.py": f"{text}\n"})
        if transcript and step == "prompt":
            conversations.append(transcript, conversations.prompt(text))
        if transcript and step == "stop":
            conversations.append(transcript, claude_row(text, time.time(), (9, 9, 9, 9), text=text).decode())
        body = payloads.payload(agent, step, text, session, str(folder), str(transcript or ""))
        return text, wire.post(self.home.paths, body, pid, agent)

    def ask(self, session: str) -> str:
        text, connection = self.post("request", session)
        self.holds[text] = self.members[session].agent, connection
        return text

    def open_requests(self) -> dict[str, str]:
        return {text_in(item.card.detail): item.id for item in self.home.items() if item.card.kind == "approval"}

    def answer(self, text: str, item_id: str, allow: bool) -> bool:
        """Return whether the answer reached the right request."""
        agent, connection = self.holds.pop(text)
        self.home.client.answer(item_id, Allow() if allow else Deny(text))
        return wire.reply_on(connection) == payloads.reply(agent, allow, text)


class Visitors:
    """Sessions of one turn in a repository, of each agent in turn. Blocking holds are here, as they cannot last."""

    def __init__(self, crowd: Crowd, chance: random.Random) -> None:
        self.crowd, self.home, self.chance = crowd, crowd.home, chance
        self._agents, self._repository = cycle(payloads.FILES), Repository(self.home.project, {"app.py": "start\n"})
        self.visits = self.answers = self.misdirected = self.drafts = self.lost_drafts = 0

    def visit(self) -> None:
        agent, session = next(self._agents), f"visitor{self.visits}"
        self.visits += 1
        self.crowd.members[session] = Member(agent, self.home.project, repository=self._repository)
        self._tell(session, "prompt", "tool")
        self._ask(agent, session)
        if agent == "claude":
            self._fill_form(session)
        self._tell(session, "stop", "end")
        for item in self._items(session):
            self.home.client.answer(item.id, Dismiss())
        del self.crowd.members[session]

    def _tell(self, session: str, *steps: Step) -> None:
        for step in steps:
            self.misdirected += wire.reply_on(self.crowd.post(step, session)[1]) is not None

    def _items(self, session: str) -> list[Item]:
        return [item for item in self.home.items() if item.session_id == session]

    def _item_with(self, session: str, text: str) -> Item:
        return until(lambda: next((i for i in self._items(session) if text in i.card.detail), None), PATIENCE_SECS)

    def _ask(self, agent: str, session: str) -> None:
        """The user types on the card in one view and answers in another, so the draft must come back as a notice."""
        item = self._item_with(session, text := self.crowd.ask(session))
        if not AGENTS[agent].holds:
            self.misdirected += wire.reply_on(self.crowd.holds.pop(text)[1]) is not None
            return
        self.home.client.save_draft(SavedDraft(VIEW, ITEM + item.id, Draft(typed := f"typed on {item.id}")))
        self.misdirected += not self.crowd.answer(text, item.id, self.chance.random() < 0.5)
        self.lost_drafts += not any(typed in each.card.detail for each in self._items(session))
        self.answers, self.drafts = self.answers + 1, self.drafts + 1

    def _fill_form(self, session: str) -> None:
        text, target = self.crowd.next_text(), self.chance.choice(["staging", "production"])
        form = captured("Elicitation", session_id=session, cwd=str(self.home.project), message=text, transcript_path="")
        hook = self.home.hook(form)
        self.home.client.answer(self._item_with(session, text).id, Choose(((target,),)))
        self.misdirected += reply_of(hook)["hookSpecificOutput"]["content"] != {"target": target}
        self.answers += 1
