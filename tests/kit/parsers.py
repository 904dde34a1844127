"""The parsers that we wrote, each with good inputs, and what must hold of any input. A ClippyError is a refusal."""

import asyncio
import json
import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from functools import partial
from unittest import mock

import msgspec
from acp import RequestError

from clippy.agents.acp.session import AcpSession
from clippy.agents.claude.installer import HOOKS
from clippy.agents.codex import rollout
from clippy.agents.driving import StartSession
from clippy.agents.elicitations import elicitation_card, elicitation_result
from clippy.agents.openclaw.config import parse_json5
from clippy.agents.protocol import HookCall
from clippy.agents.registry import AGENTS
from clippy.buddies.packs import unpack
from clippy.buddies.packs.install import install
from clippy.buddies.packs.manifest import read_manifest
from clippy.daemon.engine import Engine
from clippy.daemon.hooks.decode import decode_body
from clippy.describe.cards import approval
from clippy.describe.highlight import tinted
from clippy.features.conversation.rows import Follower, all_rows
from clippy.features.relay.screen import Screen
from clippy.features.usage.refresh import refresh_usage
from clippy.hooks.change import read_if_present
from clippy.hooks.hook_file import HookFile, handlers
from clippy.model.actions import Command
from clippy.model.answers import Choose, Deny
from clippy.model.events import SessionInfo
from clippy.model.settings import Settings
from clippy.store.paths import Paths
from clippy.web.card_view import card_view
from tests.kit import formats, packs, samples
from tests.kit.payloads import FOLDER, captured
from tests.kit.transcripts import write

ACP_SESSIONS = FOLDER.parent / "agents" / "acp" / "captured"
THEIRS = {"type": "command", "command": "say 'done'"}
CONFIGS = [
    b"{}",
    b'\xef\xbb\xbf{\r\n\t"hooks": { },\r\n\t"model": "opus"\r\n}',
    json.dumps({"env": {"A": "é"}, "hooks": {"Stop": [{"hooks": [THEIRS]}], "PreToolUse": []}}, indent=2).encode(),
]
PATCH = b"""*** Begin Patch
*** Add File: new.txt
+hello
*** Update File: a.py
*** Move to: b.py
@@ def f():
-    old
+    new
*** End of File
*** Delete File: gone.txt
*** End Patch
"""


def config(folder, data):
    """An install keeps everyone else's hooks, and an uninstall restores the exact bytes."""
    file = HookFile(Paths.inside(folder), "claude", write(folder / "settings.json", data))
    wanted = {event: HOOKS[event][1] for event in ("Stop", "PreToolUse", "PermissionRequest")}
    file.install(wanted).apply()
    assert file.status(wanted).complete
    theirs = [each for each in handlers(file.path.read_bytes().decode()) if not file.is_ours(each)]
    assert theirs == list(handlers(data.decode()))
    file.uninstall().apply()
    assert file.path.read_bytes() == data


def openclaw_config(folder, data):
    with suppress(ValueError, RecursionError):
        parse_json5(read_if_present(write(folder / "openclaw.json", data)).decode())


def agent_config(agent, name, folder, data):
    """The same for a config that has comments. The doctor must be able to read it too."""
    file = write(folder / agent / name, data)
    installer = AGENTS[agent].installer(Paths.inside(folder)).at(file.parent)
    installer.switched_off()
    installer.install().apply()
    assert installer.status().complete
    installer.uninstall().apply()
    assert file.read_bytes() == data


def _hear(folder, agent, event, payload):
    async def hear():
        engine = Engine(Settings(server_holds=False))
        engine.core.state.watched = True
        await (
            AGENTS[agent].listen(engine, Paths.inside(folder)).hear(HookCall(event, "s1", payload, {}, None, "socket"))
        )
        msgspec.json.encode(snapshot := engine.snapshot())
        return snapshot

    return asyncio.run(hear())


def patch(folder, data):
    """Any input gets a card, and the card has every added line."""
    text = data.decode(errors="replace")
    payload = captured("permission-request-patch", "codex", cwd=str(folder), tool_input={"command": text})
    (item,) = _hear(folder, "codex", "PermissionRequest", payload).items
    assert all(line[1:].strip() in item.card.detail for line in set(text.split("\n")) if line.startswith("+"))


def hook_body(agent, event, folder, data):
    try:
        payload = decode_body(data)
    except ValueError:
        return
    _hear(folder, agent, event, payload)


def command(folder, data):
    """Any command gets a card, with its risk cues, and the colours lose none of its text."""
    card = approval(Command(text := data.decode(errors="replace")), str(folder), str(folder))
    assert card.evidence[0].text == text
    assert "".join(part for _, part in tinted(text, "shell")) == text


def form(folder, data):
    """Any request gets a card, which can be declined. Accepting its defaults either works or is no decision."""
    try:
        request = decode_body(data)
    except ValueError:
        return
    card = elicitation_card("server", request)
    assert elicitation_result(card, Deny()) == {"action": "decline"}
    msgspec.json.encode([card, elicitation_result(card, Choose(tuple(each.default for each in card.form.fields)))])


def markdown(folder, data):
    text = data.decode(errors="replace")
    (item,) = _hear(folder, "claude", "Stop", captured("Stop", last_assistant_message=text or "Done.")).items
    msgspec.json.encode(card_view(item))


def terminal_output(folder, data):
    screen = Screen(24, 80)
    for start in range(0, len(data), 65_536):
        screen.add(data[start : start + 65_536])
    while not screen.is_current:
        screen.work()
    assert screen.text().count("\n") == 23


def _as_json(value):
    """As the worker does it, for text with half a surrogate pair."""
    return json.dumps(msgspec.to_builtins(value))


class _DenyingChannel:
    """The daemon's end of a driven session. What it is given must fit into the worker's pipe, as JSON."""

    def __init__(self, folder):
        self.begin, self.tell, self.note = StartSession("acp", str(folder)), _as_json, _as_json

    async def ask(self, card, aside="", proposal=None):
        _as_json([card, proposal])
        return Deny()


def acp_messages(folder, data):
    """The `acp` package drops a line that is no message, and refuses one whose handler finds it malformed."""

    async def receive():
        session = AcpSession(_DenyingChannel(folder), ["acp"])
        for line in filter(None, data.split(b"\n")):
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                continue
            match message:
                case {"result": {"sessionId": str(session_id)} as opened}:
                    session.options.read_session(opened)
                    session.id = session_id
                case {"method": str(method), "params": params}:
                    with suppress(RequestError, msgspec.ValidationError, UnicodeEncodeError):  # msgspec raises both
                        await session._handle(method, params, "id" not in message)
        session.rows.end_turn()
        return session.id

    return asyncio.run(receive())


def _read_conversation(agent, session, paths):
    """Reads the last page and the first."""
    reader = AGENTS[agent].conversation(session, paths)
    msgspec.json.encode([Follower(reader).latest("", is_live=True), next(all_rows(reader, is_live=False))])
    AGENTS[agent].listen(Engine(Settings()), paths).conversation_end(session)


def opencode_rows(folder, data):
    file, paths = folder / "opencode" / "opencode.db", Paths.inside(folder)
    file.parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE session_message (session_id, type, seq, time_updated, data)")
        lines = enumerate(filter(None, data.decode(errors="replace").split("\n")))
        rows = (("assistant" if seq else "user", seq, seq, line) for seq, line in lines)
        database.executemany("INSERT INTO session_message VALUES ('s1', ?, ?, ?, ?)", rows)
    with mock.patch.dict(os.environ, XDG_DATA_HOME=str(folder)):
        _read_conversation("opencode", SessionInfo("s1", "opencode", "opencode"), paths)
        msgspec.json.encode(refresh_usage(paths, now=time.time()))


def transcript(agent, place, folder, data):
    path, paths = str(write(folder / place, data)), Paths.inside(folder)
    write(paths.usage_places, json.dumps({"version": 1, "places": {agent: [str((folder / place).parent)]}}).encode())
    session = SessionInfo("s1", agent, agent, str(folder), transcript=path)
    AGENTS[agent].listen(Engine(Settings()), paths).look(session, 1)
    _read_conversation(agent, session, paths)
    for read in (rollout.proposed_plan, rollout.reviewer, rollout.began_as_exec) if agent == "codex" else ():
        read(path)
    msgspec.json.encode(refresh_usage(paths, now=time.time()))


def pack_manifest(files, name, folder, data):
    read_manifest(unpack.pack_in(packs.put(folder / "pack", files | {name: data})))


def pack_zip(folder, data):
    read_manifest(unpack.unzip(write(folder / "pack.zip", data), folder / "inside"))
    assert {each.name for each in folder.iterdir()} == {"pack.zip", "inside"}


def pack_image(files, name, folder, data):
    assert install(Paths.inside(folder), packs.put(folder / "pack", files | {name: data})).pack


def stored(name, folder, data):
    if name.startswith("themes"):
        shutil.copytree(formats.FIRST_VERSIONS / "themes", folder / "themes")
    write(folder / name, data)
    formats.OPENERS[name](Paths.inside(folder))


def state_file(name, folder, data):
    write(folder / name, data)
    samples.STATE_FILES[name].open(Paths.inside(folder))


def _payloads(*agents):
    for agent in agents:
        for file in sorted((FOLDER / agent).glob("*.json")):
            if isinstance(payload := json.loads(data := file.read_bytes()), dict) and "hook_event_name" in payload:
                yield partial(hook_body, agent, payload["hook_event_name"]), data


def parsers():
    """By name, each with pairs of a function of a scratch folder and an input, and a good input for it."""
    pet, strips = packs.pet(), packs.strips()
    stores = [name for name in formats.OPENERS if "index" not in name]  # a damaged index is rebuilt by the next refresh
    return {
        "config": [(config, data) for data in CONFIGS],
        "json5": [(openclaw_config, b"// mine\n{plugins: {allow: ['a',], n: 0x1F, /* why */ s: \"\\u00e9\"},}")],
        "patch": [(patch, PATCH)],
        "config with comments": [(partial(agent_config, *place), data) for place, data in samples.CONFIGS.items()],
        "hook body": list(_payloads("claude", "codex")),
        "other agent's hook body": list(_payloads("qwen", "gemini", "kimi")),
        "plugin's post": list(_payloads("opencode", "copilot", "pi")),
        "command": [(command, data) for data in samples.commands()],
        "form": [(form, data) for data in samples.FORMS],
        "Markdown": [(markdown, samples.MARKDOWN)],
        "terminal output": [(terminal_output, samples.TERMINAL_OUTPUT)],
        "ACP message": [(acp_messages, file.read_bytes()) for file in sorted(ACP_SESSIONS.glob("*.jsonl"))],
        "transcript": [
            (partial(transcript, "claude", "projects/app/s1.jsonl"), (FOLDER / "claude/transcript.jsonl").read_bytes()),
            (partial(transcript, "codex", "sessions/rollout-1.jsonl"), (FOLDER / "codex/rollout.jsonl").read_bytes()),
        ],
        "other agent's transcript": [
            *((partial(transcript, *place), data) for place, data in samples.TRANSCRIPTS.items()),
            (opencode_rows, samples.OPENCODE_ROWS),
        ],
        "pack": [
            (partial(pack_manifest, strips, "theme.json"), strips["theme.json"]),
            (partial(pack_manifest, pet, "pet.json"), pet["pet.json"]),
            (pack_zip, packs.zipped(pet, "miso/")),
        ],
        "pack image": [
            (partial(pack_image, strips, "idle.png"), strips["idle.png"]),
            (partial(pack_image, pet, "spritesheet.webp"), pet["spritesheet.webp"]),
        ],
        "stored file": [(partial(stored, name), (formats.FIRST_VERSIONS / name).read_bytes()) for name in stores],
        "state file": [(partial(state_file, name), file.content) for name, file in samples.STATE_FILES.items()],
    }
