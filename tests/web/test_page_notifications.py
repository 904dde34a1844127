"""Web Push, from the daemon through a stand-in for the push service to the real service worker in Chromium.

Chromium can subscribe only with Google's service. So the page is handed the stand-in's subscription, and each message
that the stand-in decrypts is given to the worker through the DevTools protocol.
"""

import json
import sys
from base64 import urlsafe_b64encode
from contextlib import closing

import pytest
from playwright.sync_api import expect

from clippy.model.answers import Deny
from tests.kit.browser import button, invite, is_live
from tests.kit.home import decision_of
from tests.kit.payloads import bash, captured
from tests.kit.push_service import PushStandIn
from tests.kit.waiting import until

SUBSCRIBE_TO = """{
  const made = () => localStorage.serverKey ? {
    options: { applicationServerKey: Uint8Array.from(JSON.parse(localStorage.serverKey)).buffer },
    toJSON: () => (%s),
    unsubscribe: async () => localStorage.removeItem("serverKey"),
  } : null;
  PushManager.prototype.getSubscription = async () => made();
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    localStorage.serverKey = JSON.stringify([...applicationServerKey]);
    return made();
  };
}"""
COUNT_SHOWS = """() => {
  const show = registration.showNotification.bind(registration);
  self.shows = 0;
  registration.showNotification = (...given) => show(...given).then(() => self.shows++);
}"""
SHOWN = "async () => (await registration.getNotifications()).map((each) => [each.body, each.actions.length])"
TAP = """async () => {
  const [notification] = await registration.getNotifications();
  dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil() {} }));
  clients.openWindow = async (url) => (self.opened = url); // only a real tap may open a window
}"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads SSL_CERT_FILE")
def test_with_no_page_open_a_subagent_s_request_is_held_told_opened_answered_and_cleared(home, visit):
    def deliver(count):
        until(lambda: len(service.messages) >= count or service.refused, 60)
        assert service.refused == []
        where = {"origin": url.rstrip("/"), "registrationId": registrations[-1]["registrationId"]}
        before = worker.evaluate("self.shows")
        tools.send("ServiceWorker.deliverPushMessage", where | {"data": json.dumps(service.messages[count - 1])})
        if "text" in service.messages[count - 1]:  # the list is read only once the browser has shown it
            until(lambda: worker.evaluate("self.shows") > before)

    with closing(PushStandIn(home.root)) as service:
        home.configure("[messages]\nafter_secs = 9999\n")
        home.start_daemon(SSL_CERT_FILE=service.certificate)
        invitation = invite(home, "--port", "0")
        url, page = invitation["url"], visit("about:blank", permissions=["notifications"])
        page.context.add_init_script(SUBSCRIBE_TO % json.dumps(service.subscription))
        page.goto(invitation["pair_url"])
        is_live(page)
        tools, registrations = page.context.new_cdp_session(page.context.new_page()), []
        tools.on("ServiceWorker.workerRegistrationUpdated", lambda event: registrations.extend(event["registrations"]))
        tools.send("ServiceWorker.enable")
        button(page, "Turn on").tap()
        expect(button(page, "Turn off")).to_be_enabled()
        key = bytes(json.loads(page.evaluate("localStorage.serverKey")))
        service.server_key = urlsafe_b64encode(key).decode().rstrip("=")
        (worker,) = page.context.service_workers
        worker.evaluate(COUNT_SHOWS)
        assert "gets notifications" in home.ok("web", "--devices")

        page.goto("about:blank")
        hook, item = home.ask(captured("PermissionRequest-Bash-subagent"))
        deliver(1)
        assert service.messages == [{"text": "An agent needs you.", "item": item.id}]
        assert until(lambda: worker.evaluate(SHOWN)) == [["An agent needs you.", 0]]
        worker.evaluate(TAP)
        link = until(lambda: worker.evaluate("self.opened"))
        assert (link, hook.poll()) == (f"./#item={item.id}", None)
        page.goto(url + link)
        expect(page.locator(".countdown")).to_contain_text("9\N{NO-BREAK SPACE}min")
        button(page, "Allow").tap()
        assert decision_of(hook)["behavior"] == "allow"
        until(lambda: len(service.messages) == 2, 60)

        # With the page open on another card, a tap turns it to the new one.
        home.ask(bash("older", session_id="s2"))
        expect(page.locator(".card")).to_contain_text("older")
        newer = captured("PermissionRequest-Bash-subagent", session_id="s3", tool_input={"command": "newer"})
        hook, item = home.ask(newer)
        expect(page.locator("#count")).to_have_text("2")
        deliver(3)
        until(lambda: worker.evaluate(SHOWN))
        worker.evaluate(TAP)
        expect(page.locator(".card .code")).to_have_text("newer")
        until(lambda: not worker.evaluate(SHOWN))  # a late close would also close the next one, which has the same tag

        # An answer from elsewhere clears the notification, with no page open.
        page.goto("about:blank")
        deliver(3)
        until(lambda: worker.evaluate(SHOWN))
        for each in home.items():
            home.client.answer(each.id, Deny())
        deliver(4)
        assert (service.messages[3], service.headers[3]["Topic"]) == ({"clear": item.id}, item.id)
        until(lambda: not worker.evaluate(SHOWN))

        page.goto(url)
        button(page, "Send a test").tap()
        expect(page.locator("#toast")).to_contain_text("Sent.")
        assert service.messages[4]["text"].startswith("This is a test.")
        button(page, "Turn off").tap()
        expect(button(page, "Turn on")).to_be_enabled()
        assert home.client.snapshot().phone.notified == ()
