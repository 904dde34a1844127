"""New agent and attaching on the desktop, with real input."""

import pytest

from tests.features.launch.test_over_ssh import IDLE_AGENT
from tests.kit.claude import use
from tests.kit.settings import SettingsWindow
from tests.kit.sshd import script
from tests.kit.waiting import until


class Form(SettingsWindow):
    def __init__(self, screen):
        self.screen = screen
        screen.choose_in_tray("New agent")
        self.wait(lambda window: window["active"])

    def wait(self, check):
        return self.screen.wait(lambda state: state["form"] and check(state["form"]))

    def write(self, name, text, *keys):
        self.click(name)
        self.wait(lambda window: window["focus"] == name)
        self.screen.xdotool("key", "ctrl+a", "type", text)
        for key in keys:
            self.screen.xdotool("key", key)


def names_xterm(state):
    return any("· xterm" in name for name in (*state["widgets"], *state["one_step_away"]))


@pytest.mark.long
def test_the_form_starts_an_agent_whose_card_attaches_a_terminal(home, screen, launches, claude):
    home.configure('stay_quiet = false\nmotion = "reduced"')  # or the buddy may hop from under the click
    screen.start_tray()
    screen.start_clippy(**claude.env, TERMINAL="xterm")
    form = Form(screen)
    form.wait(lambda window: window["says"]["Codex"] == "not found here" and "Claude Code" in window["checked"])
    form.write("First prompt", claude.script([use("Bash", command="touch made")]))
    form.write("Folder", "~/nowhere", "Return")
    form.read("nowhere is not a folder")
    until(lambda: [saved.draft.note for saved in home.client.drafts("desktop")] == ["play script-0"])
    form.write("Folder", "~/my-", "Down", "Return")
    form.click("In a git worktree, on a new branch")
    form.write("Branch", "two words", "Return")
    form.read("cannot name a branch")
    form.click("In a git worktree, on a new branch")
    form.wait(lambda window: "Branch" not in window["widgets"])
    form.click("Start")
    screen.wait(lambda state: not state["form"])

    until(lambda: not home.client.drafts("desktop"))
    screen.find("Allow")
    screen.click("Go to terminal")
    screen.wait(names_xterm)
    screen.click("Allow")
    until((home.project / "made").exists)

    pane = launches.pane(home.session().launch)
    pane.tmux.run("detach-client", "-s", "clippy")
    until(lambda: not pane.tmux.run("list-clients"))
    screen.wait(lambda state: not names_xterm(state))  # the buddy has left its perch
    screen.open_menu()
    screen.choose("Go to terminal")
    until(lambda: pane.tmux.run("list-clients"))

    Form(screen).wait(lambda window: "my-app" in window["checked"])
    screen.xdotool("key", "Escape")
    screen.wait(lambda state: not state["form"])


@pytest.mark.long
def test_the_form_offers_the_hosts_of_the_ssh_config(home, screen, box, launches):
    script(box.home.bin / "claude", IDLE_AGENT)
    screen.start_tray()
    screen.start_clippy()
    form = Form(screen)
    form.click("Over SSH")
    form.click("Start")
    form.read("Say which host")
    form.click("box")
    form.write("Folder", "my-app", "Return")
    screen.wait(lambda state: not state["form"])
    assert launches.session(host="box", activity="ready", visible=True).project == "my-app"
