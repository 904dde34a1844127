"""Clippy's own files still open after an editor has saved them, or a message says why not."""

import asyncio
import codecs

import msgspec
import pytest

from clippy.core.records import SavedSession
from clippy.daemon.sessions.store import SessionStore
from clippy.features.push.subscriptions import Subscriptions
from clippy.features.remote.links import Link, LinkRecord, stored_links
from clippy.features.remote.places import RemotePlace, load_places, save_places
from clippy.model import ClippyError
from clippy.model.events import SessionInfo
from clippy.model.snapshot import State


def save_as_notepad_does(file):
    file.write_bytes(codecs.BOM_UTF8 + msgspec.json.format(file.read_bytes()).replace(b"\n", b"\r\n"))


def test_a_link_and_the_places_of_its_sessions(paths):
    link, places = Link.of(paths, LinkRecord(1, "me@host", home="/home/mé")), {"s1": RemotePlace("/t.jsonl", 12)}
    link.save()
    save_places(places_file := link.folder / "claude-sessions.json", places)
    for file in link.folder.iterdir():
        save_as_notepad_does(file)
    assert (stored_links(paths), load_places(places_file)) == ([link], places)


def test_a_live_session(tmp_path):
    store, session = (
        SessionStore(tmp_path / "sessions"),
        SavedSession(SessionInfo("s1", "claude", ""), "Bo", State.DONE),
    )
    store.update({"s1": session})
    save_as_notepad_does(*store.folder.iterdir())
    assert store.load()[0][0] == session


def test_a_file_that_cannot_be_read_is_named_with_the_cause(paths, caplog):
    for file in (paths.links / "h1/link.json", paths.roster / "s1", paths.push_subscriptions):
        file.parent.mkdir(parents=True)
        file.write_text('{"version": 1,}')
    problems = []
    assert (stored_links(paths, problems), SessionStore(paths.roster).load()) == ([], [])
    assert ("trailing comma" in problems[0], "trailing comma" in caplog.text) == (True, True)
    with pytest.raises(ClippyError, match="trailing comma"):
        asyncio.run(Subscriptions(paths.push_subscriptions).load())
