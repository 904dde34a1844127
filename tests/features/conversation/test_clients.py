"""The daemon, with the command, the desktop's widget and the terminal's pane."""

import asyncio
import json
from contextlib import closing
from types import SimpleNamespace

import pytest
from prompt_toolkit import Application
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.layout import Layout
from prompt_toolkit.output import DummyOutput
from PySide6.QtCore import Qt

from clippy.client.conversation import ConversationClient, ConversationStream
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.theme import LIGHT
from clippy.desktop.transcript.conversation import ConversationView
from clippy.features.conversation.daemon import ConversationService
from clippy.features.drive.store import DriveStore
from clippy.model import ClippyError
from clippy.model.drive import DriveInfo, TranscriptRow
from clippy.model.events import SessionInfo
from clippy.tui.conversation_pane import ConversationPane
from tests.kit.conversations import append, prompt, reply, start_session, turns
from tests.kit.payloads import captured

WAIT_MS = 30_000


@pytest.fixture
def client(home, daemon):
    return ConversationClient(home.paths)


def test_show_prints_it_oldest_first_even_after_the_session_has_ended(home, client):
    file = start_session(home, turns(60) + reply("\x1b[2Jbye"))
    shown = json.loads(home.ok("show", "s1", "--json"))
    assert len(shown) == 241
    assert shown[:2] == [
        {"role": "user", "text": "prompt 0"},
        {"role": "tool", "text": "Running: make 0\nmake 0\nmade 0"},
    ]
    assert json.loads(home.ok("show", "s1", "--json", "--last", "150")) == shown[-150:]
    home.tell(captured("SessionEnd-other", transcript_path=str(file)))
    text = home.ok("show", "my-app", "--last", "5")
    assert "❯ prompt 59\n\n──── You left off here ────\n  ✓ $ make 59\n" in text
    assert ("‹U+001B›[2Jbye" in text, "made 59" in text) == (True, False)
    with pytest.raises(ClippyError, match="does not know"):
        client.page("nobody")


def test_the_stream_follows_a_file_that_stays_open_and_starts_again_if_it_is_replaced(home, client):
    file = start_session(home, prompt("go"))
    with closing(ConversationStream(home.paths).follow("s1")) as updates, file.open("a") as kept_open:
        assert [row.text for row in next(updates).latest.rows] == ["go"]
        for text in ("one", "two"):
            print(reply(text), end="", file=kept_open, flush=True)
            assert [row.text for row in next(updates).rows] == [text]
        (other := file.with_suffix(".new")).write_text(prompt("again"))
        other.replace(file)
        assert [row.text for row in next(updates).latest.rows] == ["again"]


def test_an_agent_whose_transcript_cannot_be_read_gets_a_clear_message(home):
    host = SimpleNamespace(core=SimpleNamespace(known_sender=lambda _: SessionInfo("o1", "openclaw", "OpenClaw")))
    with pytest.raises(ClippyError, match="cannot read the conversations of OpenClaw"):
        asyncio.run(ConversationService(host, home.paths)._page("o1", ""))


def test_a_driven_session_comes_through_the_same_calls(home, client):
    rows = [TranscriptRow("p", "person", "go"), TranscriptRow("a", "agent", "Done.")]
    store = DriveStore(home.paths.drives)
    store.save(DriveInfo("d1", "claude", "Claude Code", "/app", "app", "#5b9dff", "go"))
    store.append("d1", rows)
    assert (list(client.rows("d1")), client.page("d1").mark) == (rows, "p")
    client.mark_read("d1", "a")
    assert client.page("d1").mark == "a"


def test_the_widget_opens_at_the_mark_moves_it_and_loads_older_rows_without_a_jump(home, client, qtbot):
    def tops():
        return {layout.row.text: top for _, top, layout in view.visible_rows()}

    file = start_session(home, turns(100))
    marked = next(row for row in client.page("s1").rows if row.text == "reply 90")
    client.mark_read("s1", marked.id)
    qtbot.addWidget(view := ConversationView(DaemonConnection(home.client), LIGHT, "#5b9dff"))
    view.resize(700, 500)
    view.show()
    view.activateWindow()
    view.follow("s1")
    qtbot.waitUntil(lambda: bool(view.rows), timeout=WAIT_MS)
    assert (view.mark, 0 <= tops()["reply 90"] < 110, view.following) == (marked.id, True, False)

    qtbot.keyClick(view, Qt.Key.Key_Home)
    before, count, chosen = tops(), len(view.rows), view.rows[view.current]
    qtbot.waitUntil(lambda: len(view.rows) > count, timeout=WAIT_MS)
    assert (before.items() <= tops().items(), view.rows[view.current]) == (True, chosen)

    qtbot.keyClick(view, Qt.Key.Key_End)
    append(file, reply("fresh"))
    qtbot.waitUntil(lambda: "fresh" in tops() and client.page("s1").mark == view.rows[-1].id, timeout=WAIT_MS)
    view.follow("nobody")
    qtbot.waitUntil(lambda: "does not know" in view.placeholder, timeout=WAIT_MS)
    assert view.rows == []


def test_the_pane_opens_at_the_mark_unfolds_scrolls_back_and_follows(home, client):
    file = start_session(home, turns(100))
    client.mark_read("s1", next(row.id for row in client.page("s1").rows if row.text == "reply 85"))

    async def use(keys):
        pane = ConversationPane(home.paths, lambda: app.invalidate())
        app = Application(Layout(pane), full_screen=True, input=keys, output=DummyOutput())

        async def sees(text, pressing=""):
            while True:
                content = pane.create_content(80, 40)
                if any(text in "".join(part[1] for part in content.get_line(n)) for n in range(content.line_count)):
                    return
                keys.send_text(pressing)
                await asyncio.sleep(0.02)

        running = asyncio.create_task(app.run_async())
        pane.follow("s1")
        await sees("You left off here")
        assert not pane.following
        keys.send_text("\t\t ")
        await sees("┆ ")
        await sees("❯ prompt 0", pressing="\x1b[H")
        keys.send_text("\x1b[F")
        append(file, reply("fresh"))
        await sees("fresh", pressing="\x1b[F")
        while client.page("s1").mark != pane.rows[-1].id:
            await asyncio.sleep(0.05)
        pane.stop()
        app.exit()
        await running
        return len(pane.rows)

    with create_pipe_input() as keys:
        assert asyncio.run(asyncio.wait_for(use(keys), 60)) == 401
