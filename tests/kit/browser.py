"""The real Chromium, as a phone, and a plain HTTP client of the same server."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from clippy.model.phone import PermissionChange
from tests.kit.tools import require

ANDROID = "Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Mobile Safari/537.36"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True, "user_agent": ANDROID}
# No name resolves, so that Chromium can reach nothing but loopback.
ARGUMENTS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    options = {"executable_path": require("chromium"), "args": ARGUMENTS}
    with sync_playwright() as playwright, closing(playwright.chromium.launch(**options)) as browser:
        yield browser


def invite(home, *flags):
    return json.loads(home.ok("web", "--json", *flags))


def open_page(browser, url, **options):
    """Open a new browser context. `page.errors` collects script errors and breaches of the content security policy."""
    page = browser.new_context(**PHONE | options).new_page()
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and page.errors.append(line.text))
    page.goto(url)
    return page


def is_live(page):
    expect(page.locator("#state")).to_contain_text("Live")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_session(page):
    """Go to the first session on the board."""
    button(page, "Board").tap()
    page.locator(".session .summary").first.tap()


def permit(home, **permissions):
    """Change what the only paired device may do, as the desk does."""
    (device,) = home.client.snapshot().phone.devices
    home.phone.permit(PermissionChange(device.id, **permissions))


def note(page):
    """The card's note box, opened if it is not open yet."""
    box = page.get_by_label("Note", exact=True)
    expect(box).to_be_attached()
    if not box.is_visible():
        button(page, "Note").tap()
    return box


class Caller:
    """Calls the web server as the page does."""

    def __init__(self, url, token=""):
        self.address, self.token, self.stream = urlsplit(url).netloc, token, ""

    @classmethod
    def paired(cls, home):
        invitation = home.phone.invite()
        caller = cls(invitation.listening.url)
        caller.token = json.loads(caller.pair(invitation.pair_url)[1])
        return caller

    def open(self, method, path, body=None, **headers):
        connection = HTTPConnection(self.address, timeout=30)
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connection.request(method, path, body, {"Connection": "close"} | headers)
        return connection.getresponse()

    def call(self, name, body=None, **headers):
        with self.open("POST", f"/api/{name}", json.dumps(body), **headers) as response:
            return response.status, response.read().decode()

    def pair(self, pair_url):
        return self.call("pair", pair_url.partition("#pair=")[2])

    def follow(self):
        """Open the stream, and return its first view."""
        self.events, seen = self.open("GET", "/api/events"), {}
        while len(seen) < 2:
            name, data, _ = (self.events.readline().decode().partition(": ")[2] for _ in range(3))
            seen[name.strip()] = json.loads(data)
        self.stream = seen["beat"]
        return seen["view"]

    def tap(self, item, label, **draft):
        return self.call("answer", {"stream": self.stream, "item": item.id, "label": label, "draft": draft})
