"""Drive mode and the chat with the buddy, by real X input."""

import pytest

from clippy.client.drives import DriveClient
from tests.kit.claude import say, stream, use
from tests.kit.waiting import until


@pytest.fixture
def desktop(screen, claude):
    screen.start_tray()
    screen.start_clippy(**claude.env)
    return screen


def enter(desktop, text):
    desktop.xdotool("type", text)
    desktop.xdotool("key", "Return")


def window(state, title):
    return next((widgets for name, widgets in state["windows"].items() if title in name), {})


def press(desktop, title, name):
    def settled():
        box = window(desktop.state, title).get(name)
        if box:
            desktop.xdotool("mousemove", box[0] + box[2] // 2, box[1] + box[3] // 2)
            desktop.settle()
        return box and box == window(desktop.state, title).get(name)

    until(settled, 30, lambda: desktop.state["windows"])
    desktop.xdotool("click", 1)


@pytest.mark.long
def test_from_the_tray_to_a_card_and_back_to_the_transcript(home, desktop, claude):
    form, transcript = "New driven session", "my-app · Claude Code"
    desktop.choose_in_tray(form)
    press(desktop, form, "Folder")
    enter(desktop, "~/nowhere")
    desktop.wait(lambda state: any("There is no folder" in name for name in window(state, form)))
    desktop.xdotool("key", "ctrl+a", "type", "~/my-app")
    desktop.xdotool("key", "Tab")
    press(desktop, form, "Start")
    press(desktop, transcript, "Prompt")
    enter(desktop, claude.script([use("Bash", command="touch allowed")], [say("Done.")]))
    desktop.find("Go to window")
    assert "Answer in terminal" not in desktop.state["widgets"]
    desktop.click("Allow")
    until(lambda: home.session().state == "done")
    assert ((home.project / "allowed").exists(), home.items()) == (True, ())  # no review of what was watched

    press(desktop, transcript, "Prompt")
    for stop in ("ctrl+k", "ctrl+period"):  # the second is the key of release 0.1
        enter(desktop, claude.script([use("Bash", command="touch never")]))
        home.item("approval")
        desktop.xdotool("key", stop)
        until(lambda: home.session().state == "idle")
    desktop.xdotool("type", "half a prompt")
    until(lambda: [saved.draft.note for saved in home.client.drafts("desktop")] == ["half a prompt"])
    press(desktop, transcript, "End session")
    until(lambda: not home.client.snapshot().sessions)
    desktop.xdotool("key", "ctrl+w")
    desktop.wait(lambda state: not window(state, transcript))

    desktop.choose_in_tray(form)
    press(desktop, form, "play script-0")
    desktop.wait(lambda state: state["boxes"].get("Prompt", {}).get("text") == "half a prompt")
    press(desktop, transcript, "Delete…")
    press(desktop, transcript, "Delete for good")
    desktop.wait(lambda state: not window(state, transcript))
    assert (DriveClient(home.paths).drives(), (home.project / "never").exists()) == ([], False)
    assert home.item("notice").card.detail == "half a prompt"

    assert "open in its own window" in home.ok("drive", "claude", "my-app")
    desktop.wait(lambda state: window(state, transcript))


def test_the_buddy_says_what_is_sent_before_it_answers(home, desktop, claude):
    heard = []
    claude.respond = lambda _path, _headers, body: heard.append(body) or stream("haiku", [say("All quiet!")])
    desktop.choose_in_tray("Chat")
    desktop.find("Agree and chat")
    assert any("costs tokens" in name for name in desktop.state["widgets"])
    assert "Message" not in desktop.state["widgets"]
    desktop.click("Agree and chat")
    desktop.write("Message", "what is everyone doing?")
    desktop.xdotool("key", "Return")
    until(lambda: "what is everyone doing?" in str(heard))

    def reply_copied():
        desktop.xdotool("key", "shift+Tab", "ctrl+c", "Tab")
        desktop.settle()
        return desktop.state["clipboard"] == "All quiet!"

    until(reply_copied)
