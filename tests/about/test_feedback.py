import json
from importlib.metadata import PathDistribution, version

import pytest

from clippy.about import feedback, feedback_sender
from clippy.model import ClippyError
from tests.kit.mailbox import open_mailbox


@pytest.fixture
def mailbox():
    with open_mailbox() as server:
        yield server


def test_the_thumb_the_text_and_the_version_are_all_that_is_sent(mailbox):
    feedback.send(mailbox.url, feedback.payload("down", ' "猫"\n<b> '))
    ((path, headers, body),) = mailbox.posts
    assert json.loads(body) == {"thumb": "down", "words": '"猫"\n<b>', "version": version("clippy-buddy")}
    assert (path, headers.pop("User-Agent")) == ("/In/Box", "Clippy")
    assert set(headers) == {"Host", "Content-Type", "Content-Length", "Accept-Encoding", "Connection"}


@pytest.mark.parametrize(("status", "said"), [(500, "status 500"), (302, "status 302"), (0, "cannot be reached")])
def test_a_failure_is_reported_and_a_redirect_is_not_followed(mailbox, status, said):
    mailbox.status = status
    with pytest.raises(ClippyError, match=said):
        feedback.send(mailbox.url, "{}")
    assert len(mailbox.posts) == 1


def test_a_silent_server_times_out(mailbox, monkeypatch):
    monkeypatch.setattr(feedback, "TIMEOUT_SECS", 0.1)
    mailbox.awake.clear()
    with pytest.raises(ClippyError, match="timed out"):
        feedback.send(mailbox.url, "{}")


def test_plain_http_is_for_this_computer_only(mailbox, monkeypatch):
    monkeypatch.setattr(feedback_sender, "LOOPBACK", ())
    with pytest.raises(ClippyError, match="only over https"):
        feedback.send(mailbox.url, "{}")
    assert not mailbox.posts


def test_too_long_a_text_is_refused():
    with pytest.raises(ClippyError, match="shorten it to 5,000"):
        feedback.payload(None, "x" * 5001)


def test_this_package_names_no_address_and_a_distributor_can(tmp_path, monkeypatch):
    assert feedback.packaged_address() == ""
    (tmp_path / "METADATA").write_text("Project-URL: Home, https://a.test\nProject-URL: Feedback, https://b.test/x,y\n")
    monkeypatch.setattr(feedback, "metadata", lambda _: PathDistribution(tmp_path).metadata)
    assert feedback.packaged_address() == "https://b.test/x,y"
