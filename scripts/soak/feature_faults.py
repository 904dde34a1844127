"""Faults in what the features store and in the sockets that they serve."""

import shutil
from contextlib import closing, suppress

from clippy.model import ClippyError
from clippy.model.changes import ChangesQuery
from clippy.routes.board import ENDED
from clippy.routes.changes import CHANGES
from clippy.routes.links import REMOVE_CONTAINER
from clippy.terminals.relay_socket import socket_path
from scripts.soak.world import PATIENCE_SECS, SHARED, VIEW, World
from tests.kit import wire
from tests.kit.home import CLIPPY
from tests.kit.mutations import mutated
from tests.kit.pty_terminal import PtyTerminal
from tests.kit.waiting import until


def _changed_files(world: World, session: str) -> list[str]:
    return [file.path for file in world.home.client.call(CHANGES, ChangesQuery(session, whole_session=True)).files]


def _store_state(world: World) -> tuple[str, str, str]:
    """Returns an ended session, a live one that has added a file of its own name, and a draft. All are on disk."""
    paths = world.home.paths
    world.tell(ended := world.start_a_turn(), "stop", "end")
    _changed_files(world, live := world.start_a_turn())  # this waits for its baseline
    world.repository.write({live: "new\n"})
    text = world.type_a_draft(live)
    for file, content in ((paths.drafts, text), (paths.ended_sessions, f'"{ended}"')):
        until(lambda f=file, c=content: f.exists() and c in f.read_text(), PATIENCE_SECS)
    until(lambda: any(f'"{live}"' in file.read_text() for file in paths.roster.glob("[!.]*")), PATIENCE_SECS)
    return ended, live, text


def kill_with_state(world: World) -> None:
    world.clock.set(0)  # the kernel's clock is not shifted, so a live process could seem newer than its session
    ended, live, text = _store_state(world)
    client, victim = world.home.client, world.running("daemon")[0]
    victim.kill()
    world.crashes += 1
    until(lambda: (now := world.running("daemon")) and victim not in now and client.is_running(), PATIENCE_SECS)
    assert text in [saved.draft.text for saved in client.drafts(VIEW)], "a draft was lost"
    assert ended in [each.session.id for each in client.call(ENDED, None)], "an ended session was lost"
    assert live in _changed_files(world, live), "a baseline was lost"
    world.tell(live, "stop", "end")


def damage_state(world: World) -> None:
    """Clippy must start all the same, and a new session must have its changes."""
    _, live, _ = _store_state(world)
    world.quit()
    paths = world.home.paths
    of_turns = [file for name in ("turns.json", "git/index", "git/HEAD") for file in paths.baselines.glob(f"*/{name}")]
    for file in (paths.drafts, paths.ended_sessions, *of_turns):
        if world.chance.random() < 0.7:
            file.write_bytes(mutated(file.read_bytes(), world.chance))
    world.restart()
    world.home.client.call(ENDED, None)
    with suppress(ClippyError):
        _changed_files(world, live)
    world.tell(live, "stop", "end")
    _check_a_new_baseline(world)


def delete_baselines(world: World) -> None:
    session = world.start_a_turn()
    shutil.rmtree(world.home.paths.baselines, ignore_errors=True)
    with suppress(ClippyError):
        _changed_files(world, session)
    world.tell(session, "stop", "end")
    _check_a_new_baseline(world)


def _check_a_new_baseline(world: World) -> None:
    _changed_files(world, session := world.start_a_turn())
    world.repository.write({session: "new\n"})
    assert session in _changed_files(world, session), "a new session has no changes"
    world.tell(session, "stop", "end")


def fail_webhook(world: World) -> None:
    """A message that the webhook refuses must be sent again."""
    webhook = world.webhook
    webhook.status, before = 503, len(webhook.posts)
    try:
        world.tell(world.start_a_turn(), "stop", "end")  # its review waits until the round is over
        until(lambda: len(webhook.posts) > before, PATIENCE_SECS, lambda: "no message was sent")
    finally:
        webhook.status, before = 200, len(webhook.posts)
    until(lambda: len(webhook.posts) > before, PATIENCE_SECS, lambda: "the message was not sent again")


def remove_container(world: World) -> None:
    command = world.ask(SHARED._replace(in_container=True))
    until(lambda: command in world.requests() or world.asked[command].given, PATIENCE_SECS)
    world.home.client.call(REMOVE_CONTAINER, "dev")
    until(lambda: world.asked[command].hook.poll() is not None, PATIENCE_SECS, lambda: "its agent was left stalled")
    world.add_container()


def cut_relay(world: World) -> None:
    """Keys reach the agent of a `clippy run` whose client stops halfway through a request."""
    (program := world.home.root / "echoing" / "claude").parent.mkdir(exist_ok=True)
    program.write_text("#!/bin/sh\necho ready\nexec sed 's/^/got /'\n")
    program.chmod(0o755)
    path = {"PATH": f"{program.parent}:/usr/bin:/bin"}
    with closing(PtyTerminal(world.home, [CLIPPY, "run", "claude"], path)) as terminal:
        terminal.sees(b"ready")
        with wire.connect(socket_path(world.home.paths, terminal.process.pid)) as connection:
            requests = b'["hold", ""]\n["read", ""]\n'
            connection.sendall(requests[: world.chance.randrange(len(requests))])
        terminal.type(b"keys\r")
        terminal.sees(b"got keys")
    terminal.process.wait(PATIENCE_SECS)  # its terminal has closed
