"""The page on a poor connection, in Firefox. `make test-firefox` runs it."""

import os
import signal

import pytest

from clippy.model.answers import Deny
from tests.kit.firefox import firefox
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until

CHILD = captured("PermissionRequest-Bash-subagent")


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_a_countdown_and_its_note_outlast_a_bad_connection(home, relay):
    def is_still_there():
        page.shows("#state", "Live")
        page.shows(".card textarea", "no")
        assert [each.id for each in home.items()] == [item.id]

    home.client.configure({"approval_hold_secs": 400})
    with firefox(home) as page:
        relay.delay_secs, relay.bytes_per_sec = 0.15, 50_000  # a slow link
        page.goto(home.phone.invite().pair_url)
        page.shows("#state", "Live")
        hook, item = home.ask(CHILD)
        page.shows(".card", "touch child.txt")
        assert (relay.received < 150_000, page.evaluate("document.documentElement.scrollWidth <= 360")) == (True, True)
        page.tap("Note")
        until(lambda: page.evaluate("document.activeElement.matches('textarea')"))
        page.type("no")
        view = f"page:{home.client.snapshot().phone.devices[0].id}"
        until(lambda: [saved.draft.note for saved in home.client.drafts(view)] == ["no"])
        relay.delay_secs, relay.bytes_per_sec = 0, None
        page.reload()
        is_still_there()

        _, other = home.ask(bash("answered meanwhile", session_id="s2"))
        page.shows("#count", "2")
        os.killpg(page.process.pid, signal.SIGSTOP)
        home.client.answer(other.id, Deny())
        os.killpg(page.process.pid, signal.SIGCONT)
        page.shows("#count", "1")

        relay.go_down()
        page.shows("#state", "Reconnecting…")
        relay.is_down = False
        is_still_there()

        relay.change_address()
        page.evaluate("dispatchEvent(new Event('online'))")
        is_still_there()

        relay.lose_reply_to("answer", go_down=True)
        page.tap("Deny")
        assert decision_of(hook)["message"].endswith("no")
        page.shows("#state", "Reconnecting…")
        relay.is_down = False
        page.shows("#toast", "(touch child.txt) was denied")
        assert page.evaluate("document.querySelector('.notifications button').textContent") == "Turn on"

        hook, _ = home.ask(CHILD | {"session_id": "s3"})
        page.shows(".card", "touch child.txt")
        assert page.errors == []
        home.phone.revoke(home.client.snapshot().phone.devices[0].id)
        assert reply_of(hook, 20) is None
        page.shows("#pairing .problem", "pairing was revoked")
