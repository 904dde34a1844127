"""Push messages about a waiting agent, to an ntfy topic or a webhook."""

import json
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from clippy.features.push.schedule import PushSchedule
from clippy.model.answers import Allow, Deny
from clippy.model.desktop_requests import DesktopResult
from clippy.model.events import Hold
from clippy.model.places import Presence
from clippy.model.settings import PushSettings
from clippy.routes.drive import OPEN_WINDOW
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash
from tests.kit.timeline import Timeline
from tests.kit.waiting import until


def test_each_wait_is_reported_once_even_when_it_goes_back_to_the_terminal():
    timeline = Timeline(messages=PushSettings(after_secs=90))
    schedule, began = PushSchedule(timeline.core.state), timeline.now
    assert schedule.due_at() is None
    timeline.ask(hold=Hold.BLOCKING)
    assert schedule.due_at() == began + 90
    timeline.wait(70)
    assert (timeline.kinds, schedule.due_at()) == (["notice"], began + 90)

    other = timeline.ask(session_id="s2", folder="/work/docs")
    assert (schedule.due_at(), sorted(schedule.news_of(schedule.take_unsent()).projects), schedule.due_at()) == (
        began + 90,
        ["docs", "my-app"],
        None,
    )

    timeline.answer(other, Allow())
    assert schedule.due_at() is None
    timeline.ask("again", session_id="s2")
    assert schedule.due_at() == timeline.now + 90
    timeline.core.visibility.sleep(600, timeline.now)
    assert schedule.due_at() is None


def test_ntfy_and_a_webhook_learn_that_an_agent_waits_and_no_more(home, url, receiver):
    topic = receiver.url.replace("//", "//:tk_Token@") + "/My-Topic"
    home.client.configure({"messages": {"ntfy": topic, "webhook": f"{receiver.url}/Hook?k=[1]", "after_secs": 0.2}})
    hook, item = home.ask(bash("a secret"))
    until(lambda: len(receiver.posts) == 2)
    url += f"#item={item.id}"
    (hook_path, _, body), (path, headers, text) = sorted(receiver.posts, key=lambda post: post[0])
    assert (path, headers["Title"], headers["Click"], text) == ("/My-Topic", "Clippy", url, "An agent needs you.")
    assert headers["Authorization"] == f"Basic {b64encode(b':tk_Token').decode()}"
    assert hook_path == "/Hook?k=[1]"
    assert json.loads(body) == {"version": 1, "text": f"An agent needs you. {url}", "url": url, "projects": []}

    home.client.answer(item.id, Deny())
    assert decision_of(hook)
    home.client.configure({"messages": {"webhook": "", "name_project": True}})
    home.ask(bash("ls", session_id="s2", cwd='/code/café "x" \\n\nurl = @y'))
    until(lambda: len(receiver.posts) > 2)
    assert [text for _, _, text in receiver.posts[2:]] == ['An agent needs you in café "x" \\n url = @y.']


def test_a_stuck_or_failed_post_delays_nothing_and_is_reported(home, daemon, receiver):
    assert "nowhere to post" in home.run("web", "--test-message").stderr
    home.client.configure({"messages": {"ntfy": f"{receiver.url}/My-Topic", "after_secs": 0.1}})
    receiver.open.clear()
    hook, item = home.ask(bash("ls"))
    until(lambda: receiver.posts)
    home.client.answer(item.id, Allow())
    assert decision_of(hook)["behavior"] == "allow"

    receiver.status = 403
    receiver.open.set()
    problem = until(lambda: home.client.snapshot().phone.message_problem)
    assert "ntfy answered HTTP 403" in problem
    assert "My-Topic" not in problem

    receiver.status = 200
    assert home.ok("web", "--test-message") == "Posted.\n"
    assert (len(receiver.posts), home.client.snapshot().phone.message_problem) == (2, "")


def test_nothing_is_posted_until_the_user_has_left_the_desk(home, screen, receiver):
    home.configure(f'idle_secs = 4\n[messages]\nntfy = "{receiver.url}/t"\nafter_secs = 0.1\n')
    home.ok("hooks", "install")
    screen.start_clippy()
    screen.xdotool("mousemove", 5, 5)
    home.ask(bash("ls"))
    until(
        lambda: screen.xdotool("key", "shift") or (screen.state["card"] and not screen.state["card"]["ignores_presses"])
    )
    assert receiver.posts == []
    until(lambda: receiver.posts)


@pytest.mark.parametrize("desktop_quits", [True, False])
def test_a_message_that_waits_for_an_idle_desk_goes_when_the_desktop_quits_or_the_limit_is_lowered(
    home, receiver, desktop_quits
):
    home.configure(f'idle_secs = 3000\nstay_quiet = false\n[messages]\nntfy = "{receiver.url}/t"\nafter_secs = 0.1\n')
    home.start_daemon()
    with ThreadPoolExecutor() as pool, closing(home.client.errands()) as requests:
        pool.submit(until, lambda: home.client.call(OPEN_WINDOW, ("any",)))  # it succeeds once a desktop is connected
        home.client.finish(next(requests).id, DesktopResult())
        home.ask(bash("ls"))
        home.client.finish(next(requests).id, DesktopResult(Presence(idle_secs=100)))
        assert receiver.posts == []
        if desktop_quits:
            requests.close()
        else:
            home.client.configure({"idle_secs": 60})
        until(lambda: receiver.posts)


def test_the_daemon_quits_while_a_message_is_not_yet_due(home, daemon, receiver):
    home.client.configure({"messages": {"webhook": receiver.url, "after_secs": 600}})
    hook, _ = home.ask(bash("npm test"))
    home.client.quit()
    assert (daemon.wait(30), reply_of(hook), receiver.posts) == (0, None, [])
