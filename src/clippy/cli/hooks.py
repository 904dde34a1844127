import sys

from clippy.agents.offers import agents_here
from clippy.agents.protocol import Agent
from clippy.agents.readiness import readiness
from clippy.agents.registry import agent_named
from clippy.cli.output import confirm, is_interactive, print_diff, warn
from clippy.client.calls import Client
from clippy.hooks.change import Change
from clippy.model import ClippyError
from clippy.store.paths import Paths


def hooks(action: str, agent: str | None, dry_run: bool, replace_original: bool, status_line: bool) -> None:
    paths = Paths.find()
    try:
        named = [agent_named(agent)] if agent is not None else []
    except ClippyError as error:
        warn(str(error))
        sys.exit(2)
    agents, done = named or agents_here(paths), []
    for each in agents:
        try:
            if action == "status":
                _status(each, paths)
            elif action == "test":
                _test(each, paths)
            elif action == "install":
                _install(each, paths, dry_run, replace_original)
                if status_line:
                    _status_line(each, paths, dry_run, wrapped=True, named=bool(named))
            elif status_line:
                _status_line(each, paths, dry_run, wrapped=False, named=bool(named))
            else:
                _carry_out(each, each.setup(paths).uninstall(), dry_run, "hooks removed from", "no hooks of ours in")
            done.append(each)
        except ClippyError as error:  # one agent's broken file must not hold up the others
            warn(str(error))
    if action == "install" and done and not dry_run:
        _conclude(done, paths)
    if done != agents:
        sys.exit(1)


def _conclude(agents: list[Agent], paths: Paths) -> None:
    print()
    for agent in agents:
        print("\n  ".join(readiness(agent, paths)))
    if not (is_interactive() and Client(paths).is_running()):
        print("With Clippy running, `clippy hooks test` sends a test card through the installed hook.")
    elif confirm("Send a test card through the installed hook?"):
        _test(agents[0], paths)


def _test(agent: Agent, paths: Paths) -> None:
    Client(paths).snapshot()  # says so if Clippy is not running
    setup = agent.setup(paths)
    if not setup.status().installed:
        raise ClippyError(f"{agent.label} has no hooks of ours: run `clippy hooks install`.")
    print(f"{agent.label}: sending a test card. Look for the paperclip, or in `clippy inbox --watch`.", flush=True)
    print(f"  {setup.send_test_card()}")


def _status(agent: Agent, paths: Paths) -> None:
    status = agent.setup(paths).status()
    print(f"{agent.label}: {status.summary} ({status.place})")
    if not status.complete:
        print("  Run `clippy hooks install`.")
    elif not paths.hook_script.exists():
        print(f"  {paths.hook_script} is missing: run `clippy hooks install`.")
    if status.status_line is False:
        print("  Status line: not wrapped. `clippy hooks install --status-line` reads your plan's limits from it.")
    elif status.status_line and not paths.status_line_script.exists():
        print(f"  Status line: {paths.status_line_script} is missing: run `clippy hooks install --status-line`.")
    elif status.status_line:
        print("  Status line: wrapped.")
    if status.original:
        print("  The original Clippy app's hooks are there: `clippy hooks install --replace-original` takes them out.")


def _install(agent: Agent, paths: Paths, dry_run: bool, replace_original: bool) -> None:
    setup = agent.setup(paths)
    if not replace_original and (status := setup.status()).original:
        print(f"{agent.label}: the original Clippy app's hooks are in {status.place}.")
        replace_original = is_interactive() and not dry_run and confirm("Replace them with ours?")
        if not replace_original:
            print("  They stay, and each request still makes one card. To replace them, add --replace-original.")
    change = setup.install(replace_original=replace_original)
    _carry_out(agent, change, dry_run, "hooks installed in", "hooks already installed in")


def _status_line(agent: Agent, paths: Paths, dry_run: bool, *, wrapped: bool, named: bool) -> None:
    change = agent.setup(paths).status_line(wrapped=wrapped)
    if change is None:
        if named:
            raise ClippyError(f"{agent.label} has no status line to wrap: leave out --status-line.")
    elif wrapped:
        _carry_out(agent, change, dry_run, "status line wrapped in", "status line already wrapped in")
    else:
        _carry_out(agent, change, dry_run, "status line unwrapped in", "no status line wrapper of ours in")


def _carry_out(agent: Agent, change: Change, dry_run: bool, done: str, needless: str) -> None:
    if dry_run and change.diff:
        print_diff(change.diff)
    else:
        backup = None if dry_run else change.apply()
        print(f"{agent.label}: {done if change.diff else needless} {change.place}")
        if backup:
            print(f"  Backup: {backup}")
    for note in change.notes:
        print(f"  {note}")
