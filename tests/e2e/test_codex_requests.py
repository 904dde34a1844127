"""The real Codex on each of its three routes: the card says where and how a request runs, and then it runs so."""

import json
import sys

import pytest

from clippy.describe.cards import UNKNOWN_FOLDER, UNSANDBOXED
from clippy.describe.proposals import CHANGED
from clippy.model import ClippyError
from clippy.model.answers import Allow, Always, Deny
from tests.kit.codex import call, escalate, javascript, shell_patch, use
from tests.kit.drives import Driven
from tests.kit.model_server import ModelServer
from tests.kit.waiting import until

HOOKS, SERVER, DRIVE = (False, "hooks"), (True, "server"), (False, "drive")
DELETE = "*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch"


def on(*routes):
    return pytest.mark.parametrize(("codex", "route"), routes, ids=[name for _, name in routes], indirect=["codex"])


@pytest.fixture
def play(home, codex, tmux, route):
    def start(*steps):
        home.start_daemon(**codex.env)
        home.watch()
        if route == "drive":
            Driven(home, "codex", codex.script(*steps))
        else:
            codex.open(tmux).submit(codex.script(*steps))

    return start


@pytest.fixture
def other(home):
    for folder in (home.project, home.root / "other", home.root / "other" / "inner"):
        folder.mkdir(exist_ok=True)
        (folder / "notes.txt").write_text(f"notes of {folder.name}\n")
    return home.root / "other"


def answer(home, reply):
    item = home.item("approval")
    home.client.answer(item.id, reply)
    return item.card


@on(HOOKS, SERVER, DRIVE)
def test_a_command_and_a_patch_in_another_folder(home, route, other, play):
    computed = (
        'const workdir = "../oth" + "er";\n'
        'await tools.exec_command({cmd: "touch made", workdir, sandbox_permissions: "require_escalated"})'
    )
    play(
        shell_patch(DELETE, "cd inner && ", workdir=str(other)),
        escalate("rm notes.txt", workdir="../other", login=False),
        javascript(computed),
    )
    card = answer(home, Allow())
    assert (card.folder, "-notes of inner" in card.detail, bool(card.risks)) == (str(other / "inner"), True, True)

    card = answer(home, Allow())
    command, options = card.evidence
    assert (card.folder, command.text, command.label) == (str(other), "rm notes.txt", f"in {other}")
    assert (json.loads(options.text), UNSANDBOXED in card.risks) == ({"login": False}, True)

    card = answer(home, Allow())
    assert card.folder == (None if route == "hooks" else str(other))
    assert (UNKNOWN_FOLDER in card.evidence[0].label) == (route == "hooks")
    assert "may run outside the sandbox" in card.evidence[0].label

    home.item("review")
    assert sorted(path.name for path in other.rglob("*")) == ["inner", "made"]
    assert ((home.project / "notes.txt").exists(), home.session().project) == (True, "my-app")


@on(HOOKS, SERVER, DRIVE)
@pytest.mark.long
def test_computed_patches_input_and_a_subagent(home, codex, route, other, play):
    def type_into_it(body):
        session = json.loads(body["input"][-1]["output"][-1]["text"])["session_id"]
        return use("write_stdin", {"session_id": session, "chars": "touch typed\n"})

    command = json.dumps(f"apply_patch <<'EOF'\n{DELETE}\nEOF")
    task = codex.script(escalate("touch child", workdir="../other/inner"))
    play(
        javascript(f"const patch = {json.dumps(DELETE)}; text(await tools.apply_patch(patch))"),
        javascript(f"text(await tools.apply_patch({json.dumps(DELETE.splitlines())}.join('\\n')))"),
        javascript(f"const cmd = {command}; text(await tools.exec_command({{cmd, workdir: '../other'}}))"),
        escalate("sh", tty=True, workdir="../other", yield_time_ms=250),
        type_into_it,
        call("spawn_agent", task_name="x", message=task, fork_turns="none") | {"namespace": "collaboration"},
    )
    card = answer(home, Deny())
    assert (card.folder, "-notes of my-app" in card.detail) == (str(home.project), True)
    card = answer(home, Deny())  # only a hook tells that the patch tool sent it, and not a command
    assert (card.folder, "-notes of my-app" in card.detail) == (None if route == "drive" else str(home.project), True)
    card = answer(home, Deny())
    assert (card.folder, "my-app" in card.detail, "-notes of other" in card.detail) == (None, False, route != "hooks")

    assert json.loads(answer(home, Allow()).evidence[1].text) == {"tty": True}
    card = answer(home, Allow())
    assert (card.title, card.folder, UNSANDBOXED in card.risks) == ("Type this into a running command?", None, True)
    assert [piece.text for piece in card.evidence] == ["touch typed\n", "sh"]
    until((other / "typed").exists)

    card = answer(home, Allow())
    assert (card.folder, UNSANDBOXED in card.risks) == (str(other / "inner"), True)
    until((other / "inner" / "child").exists)


@on(SERVER, DRIVE)
@pytest.mark.long
def test_permissions_are_granted_only_when_allowed(home, codex, other, play):
    config = codex.folder / "config.toml"
    config.write_text(config.read_text().replace("[features]", "[features]\nrequest_permissions_tool = true"))
    ask = {"reason": "To write there.", "permissions": {"file_system": {"write": [str(other)]}}}
    touch = [use("exec_command", {"cmd": f"touch ../other/{name}"}) for name in ("denied", "granted")]
    play(use("request_permissions", ask), touch[0], use("request_permissions", ask), touch[1])
    card = answer(home, Deny())
    assert (json.loads(card.detail)["fileSystem"]["write"], card.reason) == ([str(other)], "To write there.")
    answer(home, Always(0))
    home.item("review")
    assert [(other / name).exists() for name in ("denied", "granted")] == [False, True]


@on(HOOKS, SERVER, DRIVE)
@pytest.mark.long
def test_a_patchs_card_follows_its_file(home, play):
    notes = home.project / "notes.txt"
    notes.write_text("one\ntwo\n")
    play(use("apply_patch", "*** Begin Patch\n*** Update File: notes.txt\n@@\n-two\n+2\n*** End Patch"))
    old = home.item("approval")
    notes.write_text("zero\none\ntwo\n")
    with pytest.raises(ClippyError):
        home.client.answer(old.id, Allow())
    card = answer(home, Allow())
    assert (card.title.startswith(CHANGED), " zero\n one\n-two\n+2\n" in card.detail) == (True, True)
    home.item("review")
    assert notes.read_text() == "zero\none\n2\n"


@pytest.fixture
def site():
    """A server for commands to connect to. `paths` are those that it has been sent."""
    paths = []
    server = ModelServer(lambda path, *_: paths.append(path) or [])
    server.paths = paths
    yield server
    server.close()


@on(HOOKS, SERVER, DRIVE)
@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="needs bubblewrap")
def test_a_connection_names_its_host_and_is_made_only_when_allowed(home, codex, route, site, play):
    codex.require("[experimental_network]\nenabled = true\nallow_local_binding = true\n", home.bin / "codex")
    config = codex.folder / "config.toml"
    sandbox = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.network_access = true'
    config.write_text(config.read_text().replace('sandbox_mode = "read-only"', sandbox))
    names = ["denied", "once"] if route == "hooks" else ["denied", "once", "granted", "unasked"]
    commands = [f"curl -s --noproxy '' -d '{{}}' {site.url}/{name}" for name in names]
    play(*(use("exec_command", {"cmd": command, "yield_time_ms": 30_000}) for command in commands))
    cards = [answer(home, Deny()), answer(home, Allow())]
    if route != "hooks":
        cards.append(answer(home, Always(0)))
        assert cards[-1].always[0] == f"connections to {site.url} from any command, for this session"
    home.item("review")
    assert {(card.title, card.evidence[0].text) for card in cards} == {(f"Allow a connection to {site.url}?", site.url)}
    assert site.paths == [f"/{name}" for name in names[1:]]


@on(SERVER, DRIVE)
@pytest.mark.long
def test_a_grant_lets_through_what_it_says(home, other, play):
    play(
        escalate("touch first", prefix_rule=["touch"]),
        use("exec_command", {"cmd": "touch unasked", "workdir": str(other)}),
        use("apply_patch", "*** Begin Patch\n*** Update File: notes.txt\n@@\n+more\n*** End Patch"),
        use("apply_patch", DELETE),
        shell_patch(DELETE, workdir=str(other)),
    )
    assert answer(home, Always(0)).always == (
        "commands that start with touch, in any folder and outside the sandbox, saved for all your projects",
    )
    assert answer(home, Always(0)).always == ("any further change to these files, even deletion, for this session",)
    assert answer(home, Deny()).folder == str(other)
    home.item("review")
    paths = [other / "unasked", home.project / "notes.txt", other / "notes.txt"]
    assert [path.exists() for path in paths] == [True, False, True]
