"""What a paired device gets only once the desk has allowed it."""

import json
import shutil
from pathlib import Path

from clippy.client.daemon_process import stop_daemon
from clippy.features.phone.store import load_devices
from clippy.model.launches import RecentFolder
from clippy.store.recents import remember_recent
from tests.kit.browser import Caller, permit
from tests.kit.conversations import append, prompt, reply, start_session
from tests.kit.payloads import bash

RELEASED = Path(__file__).parents[1] / "store/formats/v1/web/devices.json"


def calls(caller):
    place = {"item": "x", "block": 0}
    once = {"stream": caller.stream, "id": ""}
    return {
        "read": {
            "conversation/follow": {"stream": caller.stream, "session": "s1"},
            "conversation/older": {"session": "s1", "cursor": ""},
            "conversation/read": {"session": "s1", "row": "x"},
            "changes": {"session": "s1"},
            "changes/unfold": place | {"row": 0},
            "changes/comment": place | {"first": [0, 0], "last": [0, 0], "note": "", "text": ""},
        },
        "start": {
            "start/choices": None,
            "start": once | {"agent": "claude", "folder": "/not/recent"},
            "resume": once | {"session": "s1"},
        },
    }


def refused(caller):
    """The permissions whose routes all refuse. Those of any other permission must all let the caller in."""
    found = {
        permission: {caller.call(*each)[0] == 403 for each in routes.items()}
        for permission, routes in calls(caller).items()
    }
    assert all(len(each) == 1 for each in found.values()), found
    return {permission for permission, each in found.items() if each == {True}}


def read_until(caller, text):
    seen = ""
    while text not in seen:
        line = caller.events.readline().decode()
        assert line, seen
        seen += line
    return seen


def test_a_device_that_the_release_paired_has_neither_permission(tmp_path):
    (device,) = load_devices(Path(shutil.copy(RELEASED, tmp_path))).values()
    assert (device.name, device.can_read, device.can_start) == ("Phone", False, False)


def test_each_permission_is_for_one_device_is_given_only_at_the_desk_and_is_kept(home, url):
    start_session(home, prompt("a secret"))
    one, other = Caller.paired(home), Caller.paired(home)
    assert "a secret" not in json.dumps([one.follow(), other.follow()])
    assert refused(one) == {"read", "start"}
    for name in ("permit", "web/permit"):
        assert one.call(name, {"device": "Browser", "can_read": True})[0] == 404
    assert "Only a person" in home.run("web", "--allow-read", "Browser", CLAUDECODE="1").stderr

    assert "read conversations" in home.ok("web", "--allow-read", " browser ")
    one.follow()
    other.follow()
    assert (refused(one), refused(other)) == ({"start"}, {"read", "start"})
    assert one.call("conversation/follow", {"stream": other.stream, "session": "s1"})[0] == 409

    home.ok("web", "--allow-start", "Browser")
    home.ok("web", "--forbid-read", "Browser")
    one.follow()
    assert refused(one) == {"read"}
    assert "not a recent folder" in one.call("start", calls(one)["start"]["start"])[1]
    stop_daemon(home.client)
    kept = load_devices(home.paths.devices).values()
    assert [(each.can_read, each.can_start) for each in kept] == [(False, True), (False, False)]


def test_a_first_prompt_from_a_phone_is_never_a_command(home, url):
    remember_recent(home.paths, RecentFolder(str(home.project)))
    caller = Caller.paired(home)
    home.ok("web", "--allow-start", "Browser")
    caller.follow()
    start = calls(caller)["start"]["start"] | {"agent": "no such agent", "folder": str(home.project)}
    for number, text in enumerate(["/logout", " !rm x", "\x01/logout", "\ufeff/logout", "\u200b!rm x"]):
        assert "start the prompt with a word" in caller.call("start", start | {"id": str(number), "text": text})[1]


def test_withdrawing_ends_a_conversation_that_is_open(home, url):
    file = start_session(home, prompt("before"))
    caller = Caller.paired(home)
    permit(home, can_read=True)
    caller.follow()
    assert caller.call("conversation/follow", {"stream": caller.stream, "session": "s1"})[0] == 200
    read_until(caller, '"before"')

    permit(home, can_read=False)
    append(file, reply("a secret"))
    home.ask(bash("the end", session_id="s2"))
    assert "a secret" not in read_until(caller, "the end")
