"""The examples at the end of each `--help`."""

from collections.abc import Sequence

# Example -> comment. A command's help shows the examples that start with its name.
EXAMPLES = {
    "daemon": "for a service manager; answer with `clippy inbox --watch`",
    "quit": "",
    "restart": "after an upgrade",
    "hooks install --dry-run": "see what connecting your agents would change",
    "hooks install --agent codex": "connect one agent",
    "hooks test": "send a card through the installed hook",
    "agents": "see which agents are installed and connected",
    "agents --json": "",
    "status": "see who is working and who is waiting",
    "status --json": "for a status bar",
    "board": "in a window, or in this terminal if there is no display",
    "show my-app": "catch up on a session",
    "changes my-app": "the diff of its latest turn",
    "changes my-app --all --json": "of the whole session",
    "inbox": "list the cards with their IDs",
    "inbox --watch": "answer in the terminal, for example over SSH",
    "answer ID allow": "",
    "answer ID deny --message 'use rg'": "tell the agent why",
    "answer ID --choose 'Which store?=Redis'": "answer a question",
    "focus my-app": "by project, pet name or id",
    "send my-app 'Now run the tests'": "give a session its next prompt",
    "stop my-app": "as Escape would in its terminal",
    "run claude": "alias claude='clippy run claude' makes it the default",
    "run codex resume --last": "the arguments are the agent's",
    "mute my-app": "its requests still get a card",
    "mute my-app --off": "",
    "presenting on": "before you share your screen",
    "presenting off": "all that waits comes back",
    "new claude ~/code/my-app": "start an agent in tmux",
    "new codex --ssh build-box --prompt 'Fix CI'": "on another machine",
    "new claude ~/code/my-app --worktree login": "on a new branch, in a git worktree",
    "connect build-box": "shows what it will change there, and asks",
    "connect --list": "",
    "disconnect build-box --purge": "",
    "container my-app": "the mount and the hooks for docker run and devcontainer.json",
    "attach my-app": "Ctrl-b d detaches and leaves it running",
    "drive claude --plan --prompt 'Add a cache'": "get a plan first",
    "drive --list": "includes ended sessions",
    "settings": "",
    "web --listen 0.0.0.0": "pair a phone on this network",
    "web --off": "",
    "buddies list": "",
    "buddies search fox": "in the OpenPets catalog",
    "buddies add ~/Downloads/miso.zip": "",
    "buddies remove miso": "",
    "key next": "show the next request",
    "log --since 12h": "recent requests and your answers",
    "log --session my-app --json": "",
    "log --scrub": "remove the secrets that an earlier version stored",
    "usage": "works even if Clippy is not running",
    "cost": "the last 7 days, by day",
    "cost --by project --since 30d": "",
    "doctor": "when no card appears",
    "doctor --self-test": "try cards, windows and keys on this desktop, in a minute",
    "art cat wave 0": "one frame, as text",
    "art cat --sheet cat.png": "every pose",
    "demo": "try Clippy without an agent",
    "demo --auto --fast": "check an installation",
    "sandbox --screenshots shots": "every state, light and dark",
    "autostart on": "start at login",
    "launcher on": "",
    "completion bash": 'in ~/.bashrc: eval "$(clippy completion bash)"',
    "completion zsh": 'in ~/.zshrc, after compinit: eval "$(clippy completion zsh)"',
    "completion fish": "in config.fish: clippy completion fish | source",
    "uninstall --purge --dry-run": "list everything that would be removed",
    "uninstall": "keep the settings and history",
}
FIRST_STEPS = (
    "demo",
    "hooks install --dry-run",
    "autostart on",
    "inbox --watch",
    "send my-app 'Now run the tests'",
    "doctor",
)


def examples_for(program: str) -> str:
    """Returns the end of the help for `program`, such as `clippy` or `clippy buddies add`."""
    command = program.split()[1:]
    if not command:
        return _format(FIRST_STEPS) + "\nRun `clippy COMMAND --help` for a command's options.\n"
    examples = [example for example in EXAMPLES if example.split()[: len(command)] == command]
    return _format(examples) if examples else ""


def _format(examples: Sequence[str]) -> str:
    width = max(map(len, examples))
    text = "\nexamples:\n"
    for example in examples:
        comment = EXAMPLES[example]
        text += f"  clippy {example:{width}}  # {comment}\n" if comment else f"  clippy {example}\n"
    return text
