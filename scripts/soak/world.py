"""One scratch home with Clippy, an X server, agents that ask, and a user whose answers are all recorded."""

import ctypes
import json
import os
import random
import re
import subprocess
import time
import tomllib
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil
from Xlib import X
from Xlib.display import Display
from Xlib.error import XError

from clippy.model import ClippyError
from clippy.model.answers import Allow, Deny, Dismiss, HandBack
from clippy.model.drafts import CHAT, Draft, SavedDraft
from clippy.routes.links import ADD_CONTAINER
from scripts.soak import payloads
from tests.kit import wire
from tests.kit.faults import ShiftedClock, bound_by_modes
from tests.kit.home import CLIPPY, Home
from tests.kit.receiver import Receiver
from tests.kit.repository import Repository
from tests.kit.tools import require
from tests.kit.waiting import until

PR_SET_CHILD_SUBREAPER = 36
PATIENCE_SECS = 60
HOLD_SECS = 4
SETTINGS = f"# mine\nversion = 1\napproval_hold_secs = {HOLD_SECS}\ntheme = 'dark'  # kept\nweek_budget = 0\n"
THEIR_CONFIG = '{\n\t"model": "opus",\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}\n}\n'
PUSH_SETTINGS = "[messages]\nwebhook = '{}'\nafter_secs = 1\n"
VIEW = "soak"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Kind(NamedTuple):
    agent: str
    blocks: bool = False
    subagent: bool = False
    in_container: bool = False


SHARED = Kind("claude")
KINDS = (
    SHARED,
    Kind("claude", blocks=True, subagent=True),
    Kind("claude", in_container=True),
    Kind("codex", blocks=True),
    Kind("qwen", blocks=True),
    Kind("opencode"),
    Kind("copilot"),
)


@dataclass
class Asked:
    hook: subprocess.Popen
    agent: str
    blocks: bool
    given: dict | None = None  # recorded before it is sent
    accepted: bool = False


class World:
    def __init__(self, home: Home, chance: random.Random) -> None:
        # Orphans become this process's children, so faults can be aimed at its own descendants and nothing else.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
        self.home, self.chance, self.clock, self._numbers = home, chance, ShiftedClock(home), count(1)
        self.asked: dict[str, Asked] = {}
        self.crashes = self.decisions = 0
        home.env["DISPLAY"] = f":{1000 + os.getpid() % 30_000}"  # clear of the numbers that other servers pick
        home.settings_json.parent.mkdir()
        home.settings_json.write_text(THEIR_CONFIG)
        home.ok("hooks", "install", "--agent", "claude")
        self.configs = {THEIR_CONFIG, home.settings_json.read_text()}
        self.repository, self.webhook = Repository(home.project, {"app.py": "start\n"}), Receiver()
        self.settings = SETTINGS + PUSH_SETTINGS.format(self.webhook.url)
        self.start_x()
        self.set_up()

    def set_up(self) -> None:
        """Does what a new user does, and leaves Clippy running."""
        self.home.configure(self.settings)
        self.budgets = {0}  # what the file may hold: the last change that was confirmed, or one tried since
        self.restart()
        self.add_container()

    def add_container(self) -> None:
        self.container = Path(self.home.client.call(ADD_CONTAINER, "dev").source)

    def start_x(self) -> None:
        argv = [require("Xvfb"), self.home.env["DISPLAY"], "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
        self.x = self.home.spawn(argv, stderr=subprocess.DEVNULL)
        assert self.x.stdout.readline(), "Xvfb did not start"

    def launch(self, *args: str) -> subprocess.Popen:
        return self.home.spawn(bound_by_modes([CLIPPY, *args]), **QUIET)

    def quit(self) -> None:
        with suppress(ClippyError):
            self.home.client.quit()

        def left() -> list[str]:
            return [which for which in ("daemon", "desktop") if self.running(which)]

        until(lambda: not left(), PATIENCE_SECS, lambda: f"still running after a quit: {left()}")
        self.crashes = 0

    def restart(self) -> None:
        self.quit()
        self.launch()
        until(self.home.client.is_running, PATIENCE_SECS)

    def running(self, which: str) -> list[psutil.Process]:
        found = []
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline()[-1:] == [{"daemon": "clippy.daemon", "desktop": CLIPPY}[which]]:
                    found.append(process)
        # Between fork and exec, a child looks like its parent.
        return sorted(found, key=lambda process: (process.create_time(), process.pid))

    def shows_a_card(self) -> bool:
        with suppress(XError), closing(Display(self.home.env["DISPLAY"])) as display:
            shown = (
                w for w in display.screen().root.query_tree().children if w.get_attributes().map_state == X.IsViewable
            )
            return any(window.get_wm_name() == "Clippy card" for window in shown)
        return False

    # Agents

    def ask(self, kind: Kind | None = None) -> str:
        agent, blocks, subagent, in_container = kind or self.chance.choice(KINDS)
        command, session = f"secret-job {next(self._numbers)}", f"{agent}{self.chance.randrange(4)}"
        payload = payloads.payload(agent, "request", command, session, str(self.home.project))
        payload |= {"agent_id": "helper", "agent_type": "Explore"} if subagent else {}
        hook = self._hook_in_container(payload, agent) if in_container else self.home.hook(payload, agent)
        self.asked[command] = Asked(hook, agent, blocks)
        return command

    def _hook_in_container(self, payload: dict, agent: str) -> subprocess.Popen:
        """Runs the script in the folder that a container would mount, which posts to that container's socket."""
        script = 'printf %s "$1" | sh "$2" "$3" PermissionRequest 2>/dev/null || true'
        return self.home.spawn(["sh", "-c", script, "sh", json.dumps(payload), self.container / "hook.sh", agent])

    def start_a_turn(self) -> str:
        """A new session changes a file of the repository. Returns its id."""
        self.tell(session := f"turn{next(self._numbers)}", "prompt")
        self.repository.write({"app.py": f"{session}\n"})
        return session

    def tell(self, session: str, *steps: payloads.Step) -> None:
        for step in steps:
            payload = payloads.payload("claude", step, "secret-job", session, str(self.home.project))
            with wire.post(self.home.paths, payload, os.getpid()) as connection:
                connection.recv(1)

    def requests(self) -> dict[str, str]:
        with suppress(ClippyError):
            approvals = (item for item in self.home.items() if item.card.kind == "approval")
            return {re.findall(r"secret-job \w+", item.card.detail)[0]: item.id for item in approvals}
        return {}

    # The user

    def answer(self, command: str, item_id: str, allow: bool) -> None:
        asked = self.asked[command]
        asked.given = payloads.reply(asked.agent, allow, command)
        with suppress(ClippyError):
            self.home.client.answer(item_id, Allow() if allow else Deny(command))
            asked.accepted = True

    def type_a_draft(self, session: str) -> str:
        text = f"secret-job {next(self._numbers)}, typed"
        self.home.client.save_draft(SavedDraft(VIEW, CHAT + session, Draft(text)))
        return text

    def change_a_setting(self) -> None:
        self.budgets.add(budget := next(self._numbers))
        with suppress(ClippyError):
            self.home.client.configure({"week_budget": budget})
            self.budgets = {budget}

    # Checks

    def settle(self, *, answers_arrive: bool) -> None:
        """Hand back what is left. A hook that neither ends nor has a card has stalled its agent."""
        deadline = time.monotonic() + PATIENCE_SECS
        while any(asked.hook.poll() is None for asked in self.asked.values()):
            assert time.monotonic() < deadline, "an agent was left stalled"
            for item_id in self.requests().values():
                with suppress(ClippyError):
                    self.home.client.answer(item_id, HandBack())
            time.sleep(0.02)
        for command, asked in self.asked.items():
            printed, errors = asked.hook.communicate()
            decision = json.loads(printed) if printed else None
            assert decision in (None, asked.given), f"A DECISION THAT NOBODY GAVE: {decision} for {command}"
            assert not errors and asked.hook.returncode <= 0, f"a hook ended with {asked.hook.returncode}: {errors}"
            assert decision or not (asked.accepted and answers_arrive), f"the answer to {command} was lost"
            self.decisions += bool(decision)
        self.asked.clear()
        with suppress(ClippyError):
            for item in self.home.items():  # notices, which would leave a card on screen
                self.home.client.answer(item.id, Dismiss())
        self._sweep()

    def check_files(self) -> None:
        text = self.home.paths.settings.read_text()
        budget = tomllib.loads(text)["week_budget"]
        expected = self.settings.replace("week_budget = 0", f"week_budget = {budget}")
        assert budget in self.budgets and text == expected, f"a setting was lost:\n{text}"
        assert self.home.settings_json.read_text() in self.configs, "the agent's config was damaged"
        for log in self.home.paths.logs.glob("daemon.log*"):
            text = log.read_text()
            assert "secret-job" not in text, "a command is in the log"
            assert 'File "' not in text, f"the log has a traceback:\n{text[-3000:]}"

    def _sweep(self) -> None:
        for process in [each for each in self.home.processes if each.poll() is not None]:
            with process:
                self.home.processes.remove(process)
        known = {process.pid for process in self.home.processes}
        for orphan in psutil.Process().children():
            if orphan.pid not in known:
                os.waitpid(orphan.pid, os.WNOHANG)

    def close(self) -> None:
        self.webhook.close()
        self.x.terminate()  # so that it removes its socket
        self.x.wait()
        while family := psutil.Process().children(recursive=True):
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(family, 5)
