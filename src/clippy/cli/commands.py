"""The table of commands, in the order of `clippy --help`.

A command's module is imported only when that command is chosen. The module adds the command's arguments to a parser,
and names the function that takes them with `parser.set_defaults(run=...)`. Tab completion imports the module too, so
it imports slow things (the agents, Qt) inside its functions.
"""

from typing import NamedTuple


class Command(NamedTuple):
    name: str
    summary: str
    module: str  # without the leading `clippy.`
    function: str = "add_arguments"  # a module with several commands has one function for each


COMMANDS = (
    Command("daemon", "run only the daemon (no desktop), in the foreground", "cli.start", "add_daemon_arguments"),
    Command("quit", "stop Clippy; open requests go back to their terminals", "cli.start", "add_quit_arguments"),
    Command("restart", "restart Clippy, for example after an upgrade", "cli.restart"),
    Command("hooks", "connect your agents to Clippy, check them, or disconnect them", "cli.hooks"),
    Command("agents", "list the agents that Clippy knows, and which are installed and connected", "cli.agents"),
    Command("status", "list the agents' sessions and what each is doing", "cli.status"),
    Command("board", "see every session at once, and work with each", "features.board.cli"),
    Command("show", "print a session's conversation", "features.conversation.cli"),
    Command("changes", "show what a session has changed in its files", "features.changes.cli"),
    Command("inbox", "list what is waiting for you, most urgent first", "cli.inbox"),
    Command("answer", "answer one card in the inbox", "cli.answer"),
    Command("focus", "bring a session's terminal to the front", "cli.sessions", "add_focus_arguments"),
    Command("send", "send a prompt to a session", "cli.sessions", "add_send_arguments"),
    Command("stop", "interrupt a session's running turn", "cli.sessions", "add_stop_arguments"),
    Command("run", "run an agent here, so that your replies reach it from Clippy", "features.relay.cli"),
    Command("mute", "stop a session's reviews and nudges", "cli.quiet", "add_mute_arguments"),
    Command("presenting", "show nothing and stay silent until switched off", "cli.quiet", "add_presenting_arguments"),
    Command(
        "new",
        "start an agent in tmux, here or over SSH; it keeps running if Clippy quits",
        "features.launch.cli",
        "add_new_arguments",
    ),
    Command("attach", "open an agent that `clippy new` started", "features.launch.cli", "add_attach_arguments"),
    Command("connect", "hear the agents on another machine", "features.remote.cli", "add_connect_arguments"),
    Command("disconnect", "undo `clippy connect`", "features.remote.cli", "add_disconnect_arguments"),
    Command("container", "print what a container needs so that its agents are heard", "features.remote.container_cli"),
    Command("drive", "run an agent without a terminal, and chat with it in Clippy", "features.drive.cli"),
    Command("settings", "open the settings window", "cli.settings"),
    Command("key", "run a hotkey's action, for a desktop where Clippy cannot catch keys", "cli.key"),
    Command("log", "list past requests and their outcomes, newest first", "cli.log"),
    Command("usage", "show the tokens used in the last 5 hours and 7 days", "features.usage.cli"),
    Command("cost", "show what the tokens would cost at the API's list prices", "features.usage.cost_cli"),
    Command("web", "turn on the web page for phones, and show a pairing link", "features.phone.cli"),
    Command("doctor", "check the installation, and say how to fix each problem", "cli.doctor"),
    Command("buddies", "list the characters, and find, add or remove packs", "cli.buddies", "add_buddy_commands"),
    Command("art", "for artists: print a buddy's frame as text, or draw many frames in one PNG", "cli.art"),
    Command("demo", "play a sample session; it needs no agent and changes none of your files", "cli.demo"),
    Command("sandbox", "try every state with sample data, and see what each click sends", "cli.sandbox"),
    Command("autostart", "choose whether Clippy starts at login", "cli.autostart", "add_autostart_arguments"),
    Command("launcher", "choose whether Clippy is in the applications menu", "cli.autostart", "add_launcher_arguments"),
    Command("completion", "print the script that sets up Tab completion in your shell", "cli.completion"),
    Command("uninstall", "list and remove Clippy's hooks, login item and menu entry", "cli.uninstall"),
)
