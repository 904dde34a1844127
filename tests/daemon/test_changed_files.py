"""A card follows the file that it shows."""

import pytest

from clippy.describe.proposals import CHANGED
from clippy.model import ClippyError
from clippy.model.answers import Allow, Deny
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import captured
from tests.kit.waiting import until

pytestmark = pytest.mark.usefixtures("daemon")


def ask(home, tool, **arguments):
    return home.ask(captured("PermissionRequest-Write", cwd=str(home.project), tool_name=tool, tool_input=arguments))


def successor(home, item):
    return until(lambda: next((each for each in home.items() if each.replaces == item.id), None))


def test_a_file_that_appears_while_its_card_waits_gives_a_new_card(home):
    file = home.project / "notes.txt"
    hook, old = ask(home, "Write", file_path=str(file), content="theirs\n")
    file.write_text("mine\n")

    new = successor(home, old)

    assert (home.items(), new.card.title) == ((new,), f"{CHANGED} Write notes.txt?")
    assert "-mine\n+theirs" in new.card.detail
    assert (new.card.modes, new.card.can_stop) == (old.card.modes, True)
    for answer in Allow(), Deny():
        with pytest.raises(ClippyError, match="changed on disk"):
            home.client.answer(old.id, answer)
    home.client.answer(new.id, Allow())
    assert decision_of(hook) == {"behavior": "allow"}
    assert until(lambda: home.ok("log").count("Write notes.txt")) == 1


def test_an_allow_looks_at_the_disk_first(home):
    file = home.project / "a.txt"
    file.write_text("x\n")
    hook, old = ask(home, "Edit", file_path=str(file), old_string="x", new_string="y", replace_all=True)
    file.write_text("x\nx\n")

    with pytest.raises(ClippyError, match="changed on disk"):
        home.client.answer(old.id, Allow())

    assert successor(home, old).card.detail.count("\n+y") == 2
    hook.kill()


def test_a_replaced_card_still_ends_with_its_hook(home):
    file = home.project / "a.txt"
    hook, old = ask(home, "Write", file_path=str(file), content="x\n")
    file.symlink_to(home.root / "elsewhere.txt")
    assert "elsewhere.txt" in successor(home, old).card.evidence[0].label
    home.client.quit()
    assert reply_of(hook) is None


def test_a_change_outside_the_diff_keeps_the_card_and_the_rest_of_the_file_is_never_stored(home):
    file = home.project / "a.txt"
    rest = "".join(f"line {number}\n" for number in range(20))
    file.write_text(f"x\n{rest}far-away-words\n")
    hook, item = ask(home, "Edit", file_path=str(file), old_string="x", new_string="y")
    assert (item.card.evidence[0].path, item.card.evidence[0].source) == ("a.txt", file.read_text())
    file.write_text(f"x\n{rest}other words\n")
    home.client.answer(item.id, Allow())
    assert decision_of(hook) == {"behavior": "allow"}
    until(lambda: "Edit a.txt" in home.ok("log"))
    assert not [each for each in home.root.rglob("*") if each.is_file() and b"far-away-words" in each.read_bytes()]


def test_saving_the_same_bytes_again_keeps_the_card(home):
    file = home.project / "a.txt"
    file.write_text("x\n")
    hook, item = ask(home, "Write", file_path=str(file), content="y\n")
    file.write_text("x\n")
    home.client.answer(item.id, Allow())
    assert decision_of(hook) == {"behavior": "allow"}


def test_a_plan_follows_its_file_which_is_what_claude_code_reads(home):
    file = home.root / "plan.md"
    file.write_text("Add a cache.")
    _, old = ask(home, "ExitPlanMode", plan="Add a cache.", planFilePath=str(file))
    file.write_text("Drop the database.")
    assert successor(home, old).card.detail == "Drop the database."


def opencode_patch(project):
    files = [{"file": name, "patch": "@@ -1 +1 @@\n-x\n+y\n"} for name in ("b.txt", "a.txt")]
    return {"version": 2, "tool": "patch", "request": {"action": "edit", "metadata": {"files": files}}}


def opencode_write_outside(project):
    request = {"permission": "external_directory", "patterns": ["/other/*"]}
    return {"version": 1, "tool": "write", "tool_input": {"filePath": "a.txt", "content": "y\n"}, "request": request}


def copilot_write(project, **fields):
    write = {"kind": "write", "fileName": str(project / "a.txt"), "diff": "@@ -1 +1 @@\n-x\n+y\n"}
    return {"request": {"permissionRequest": write | fields}}


def copilot_unsandboxed_write(project):
    edit = {"after": {"path": str(project / "a.txt"), "content": "y\n"}}
    return copilot_write(project, fileEdits=[edit], requestSandboxBypass=True)


def copilot_deletion(project):
    return copilot_write(project, fileEdits=[{"before": {"path": str(project / "a.txt")}}])


@pytest.mark.parametrize(
    ("agent", "request_in", "shown"),
    [
        ("opencode", opencode_patch, "-mine"),
        ("opencode", opencode_write_outside, "-mine"),
        ("copilot", copilot_unsandboxed_write, "-mine"),
        ("copilot", copilot_deletion, "-mine"),
        ("copilot", copilot_write, "the file has changed since"),
    ],
)
def test_every_card_of_a_plugin_follows_its_files_and_keeps_its_other_parts(home, agent, request_in, shown):
    for name in ("a.txt", "b.txt"):
        (home.project / name).write_text("x\n")
    fields = {"session_id": "s1", "request_id": "p1", "kind": "permission", "folder": str(home.project)}
    hook, old = home.ask(fields | request_in(home.project), agent=agent, event="PermissionRequest")
    (home.project / "a.txt").write_text("x\nmine\n")

    with pytest.raises(ClippyError, match="changed on disk"):
        home.client.answer(old.id, Allow())

    new = successor(home, old)
    *others, changed = new.card.evidence
    assert shown in changed.text + changed.label
    assert (tuple(others), new.card.risks, new.card.reason) == (old.card.evidence[:-1], old.card.risks, old.card.reason)
    home.client.answer(new.id, Allow())
    assert reply_of(hook)["answer"] == "allow"
