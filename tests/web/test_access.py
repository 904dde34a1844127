"""Who gets in, and what they can do there."""

import json
import socket
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.client import HTTPException
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import psutil
import pytest
from cryptography import x509

from clippy.features.phone.pairing import GUESS_SECS, LINK_SECS, MAX_GUESSES, SPENT, TOO_MANY, PairingCodes
from clippy.model import ClippyError
from clippy.model.answers import Deny
from clippy.model.history import ClosedBy
from clippy.web.api import Api
from clippy.web.certificates import make_certificate
from tests.kit.browser import Caller, invite
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.ports import free_port
from tests.kit.waiting import until


def listeners(daemon):
    family = [psutil.Process(daemon.pid), *psutil.Process(daemon.pid).children()]
    return [tuple(each.laddr) for one in family for each in one.net_connections("tcp") if each.status == "LISTEN"]


def fails(home, *flags, status=1, **env):
    done = home.run("web", *flags, **env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1), done.stderr
    return done.stderr


def test_a_link_works_once_and_for_five_minutes_and_guessing_locks_pairing():
    links = PairingCodes()
    for code in "za":
        links.issue(code, 0)
    assert [links.redeem(code, LINK_SECS - 1) for code in "zaa"] == [SPENT, None, SPENT]
    links.issue("b", 0)
    assert links.redeem("b", LINK_SECS) == SPENT

    links.issue("e", 1000)
    assert {links.redeem("guess", 1001) for _ in range(MAX_GUESSES)} == {SPENT}
    assert links.redeem("e", 1002) == TOO_MANY
    assert links.redeem("e", 1001 + GUESS_SECS) is None


@pytest.mark.long
def test_it_is_off_until_asked_binds_loopback_and_leaves_nothing_running(home, daemon):
    assert (listeners(daemon), psutil.Process(daemon.pid).children()) == ([], [])
    assert "Only a person" in fails(home, "--port", "0", CLAUDECODE="1")
    port = free_port()
    printed = home.ok("web", "--port", str(port))
    assert f"http://127.0.0.1:{port}/#pair=" in printed
    assert "█▀▀▀▀▀█" in printed
    assert listeners(daemon) == [("127.0.0.1", port)]
    unused = invite(home)

    home.ok("web", "--off")
    assert (listeners(daemon), psutil.Process(daemon.pid).children()) == ([], [])

    home.configure(f"[Web]\r\nOn = 'True'\r\nport = {port}\r\n")
    until(lambda: home.client.snapshot().phone.listening)
    assert Caller(unused["url"]).pair(unused["pair_url"])[0] == 403
    (first,) = psutil.Process(daemon.pid).children()
    first.kill()
    until(lambda: not first.is_running() and home.client.snapshot().phone.listening)
    assert Caller.paired(home).follow()["sessions"] == []


@pytest.mark.long
def test_what_cannot_be_served_is_refused_and_the_page_stays_up(home, daemon):
    url = invite(home, "--port", str(free_port()))["url"]
    before = home.paths.settings.read_text()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is taken" in fails(home, "--port", str(taken.getsockname()[1]))
    assert "plain HTTP" in fails(home, "--public-url", "http://desk.example")
    assert "holds no certificate" in fails(home, "--listen", "127.0.0.1", "--cert", str(home.paths.settings))
    assert "port up to" in fails(home, "--port", "70000", status=2)
    assert home.paths.settings.read_text() == before
    assert Caller(url).open("GET", "/").status == 200


def test_used_wrong_and_expired_links_pair_nothing(home):
    impatient = "import clippy.features.phone.pairing as p, clippy.cli as c; p.LINK_SECS = 0; c.main()"
    daemon = home.spawn([sys.executable, "-c", impatient, "daemon"])
    until(home.client.is_running)
    invitation = invite(home, "--port", "0")
    caller = Caller(invitation["url"])
    assert caller.pair(invitation["pair_url"]) == (403, SPENT.reason)
    assert [caller.call("pair", "guess")[0] for _ in range(MAX_GUESSES)] == [403] * (MAX_GUESSES - 1) + [429]
    assert (daemon.poll(), home.client.snapshot().phone.devices) == (None, ())


def test_the_unpaired_and_the_foreign_learn_nothing(home, url):
    _, item = home.ask(bash("a secret"))
    paired = Caller.paired(home)
    paired.follow()
    for route in Api(home.phone).routes()[1:]:
        for token in ("", paired.token[:-1], "é"):
            response = Caller(url, token).open(route.method, route.path, json.dumps(item.id))
            assert (response.status, response.read()) == (401, b"This browser is not paired.")

    tap = {"stream": paired.stream, "item": item.id, "label": "Allow"}
    for origin in ("https://evil.example", "null", "", "http://127.0.0.1:1", url.rstrip("/") + ".evil.example"):
        assert paired.call("answer", tap, Origin=origin)[0] == 403
    for host in ("evil.example", "127.0.0.1.evil.example", "evil.example@127.0.0.1", ""):
        assert paired.call("answer", tap, Host=host, Origin=f"http://{host}")[0] == 403
    assert home.items() == (item,)

    headers = Caller(url).open("GET", "/").headers
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(headers["Content-Security-Policy"].split("; "))
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert (headers["X-Frame-Options"], headers["Access-Control-Allow-Origin"]) == ("DENY", None)


def test_a_paired_device_can_answer_and_little_else(home, url):
    home.client.configure({"messages": {"ntfy": "http://127.0.0.1:1/Secret-Topic", "after_secs": 9999}})
    _, item = home.ask(captured("PermissionRequest-AskUserQuestion"))
    paired = Caller.paired(home)
    assert "Secret-Topic" not in json.dumps(paired.follow())
    for path in ("/settings", "/api/settings", "/api/setup", "/api/web/invite", "/snapshot", "/../api.py", "/api/quit"):
        assert {paired.open(method, path).status for method in ("GET", "POST")} == {404}
    paired.call("typing", "../../quit?")
    assert paired.tap(item, "Allow") == (409, "This card has no such button.")
    assert paired.tap(item, "Submit answer", picked={"0": [-1], "1": [0]}) == (409, "This card has no such option.")
    assert paired.call("answer", [[[]]])[0] == 400
    assert paired.call("send", "x" * 2**20) == (413, "That is over 1 MiB: send less.")
    paired.stream = "an old one"
    assert "out of date" in paired.tap(item, "Answer in terminal")[1]
    assert home.items() == (item,)


def test_tokens_are_kept_hashed_and_revoking_cuts_the_stream(home, daemon, url):
    home.client.configure({"debug": True})
    one, other = Caller.paired(home), Caller.paired(home)
    one.follow()
    assert [each["name"] for each in json.loads(home.ok("web", "--devices", "--json"))] == ["Browser", "Browser 2"]
    assert "last used just now" in home.ok("web", "--devices")
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as garbled:
        garbled.sendall(f"GET / HTTP/1.1\r\nAuthorization : Bearer {one.token}\r\n\r\n".encode())
        assert b" 400 " in garbled.recv(99)

    home.ok("web", "--revoke", "Browser")
    home.ask(bash("after"))

    rest = one.events.read()
    assert rest.endswith(b"event: revoked\ndata: null\n\n")
    assert b"after" not in rest
    assert (one.call("fate", "")[0], other.call("fate", "")[0]) == (401, 200)
    assert "No device is called" in fails(home, "--revoke", "Browser")
    home.ok("quit")
    written = b"".join(file.read_bytes() for file in home.paths.data.rglob("*") if file.is_file()).decode("latin-1")
    assert sha256(other.token.encode()).hexdigest() in written
    written += "".join(daemon.communicate())
    assert one.token not in written
    assert other.token not in written
    assert home.paths.devices.stat().st_mode & 0o077 == 0


def test_a_damaged_list_of_devices_is_named_and_left_alone(home):
    home.paths.devices.parent.mkdir(parents=True)
    home.paths.devices.write_text('{"version": 2}')
    home.start_daemon()
    assert "has version 2" in fails(home, "--port", "0")
    assert home.paths.devices.read_text() == '{"version": 2}'


def test_two_devices_and_the_desktop_racing_give_exactly_one_answer(home, url):
    devices, start = [Caller.paired(home), Caller.paired(home)], threading.Barrier(3)

    def race(number, item):
        start.wait()
        if number < 2:
            return devices[number].tap(item, "Deny", note=str(number))[1]
        try:
            return home.client.answer(item.id, Deny("2"), ClosedBy.CARD).capitalize()
        except ClippyError as error:
            return str(error)

    winners = []
    with ThreadPoolExecutor(3) as pool:
        for _ in range(10):
            hook, item = home.ask(bash("ls"))
            for device in devices:
                device.follow()
            told = list(pool.map(race, range(3), [item] * 3))
            winners.append(int(decision_of(hook)["message"]))
            assert "Denied" in told.pop(winners[-1])
            assert told == ["Too late: it was denied."] * 2
    until(lambda: len(home.phone.endings("s1")) == 10)
    names = ["Browser", "Browser 2", ""]
    assert [ending.device for ending in reversed(home.phone.endings("s1"))] == [names[each] for each in winners]


@pytest.mark.long
def test_a_client_that_stops_reading_holds_up_nobody_and_stops_counting_as_watching(home):
    home.start_daemon("from clippy.core import countdowns\ncountdowns.PAGE_GRACE_SECS = 0.1")
    home.phone.change_web({"on": True, "port": 0})
    stalled = Caller.paired(home)
    stalled.follow()
    child, _ = home.ask(captured("PermissionRequest-Bash-subagent", session_id="s2"))
    for _ in range(12):  # more than the sockets between can hold
        hook, item = home.ask(bash("☃" * 299_000))
        home.client.answer(item.id, Deny())
        assert decision_of(hook)["behavior"] == "deny"
    assert reply_of(child) is None
    assert Caller.paired(home).follow()["cards"][0]["title"].startswith("Waiting in the terminal")


@pytest.mark.long
def test_tls_with_a_certificate_of_clippy_s_or_the_user_s(home, daemon):
    def fetch(invitation, authority):
        context = ssl.create_default_context(cafile=authority)
        assert build_opener(ProxyHandler({}), HTTPSHandler(context=context)).open(invitation["url"]).status == 200
        served = ssl.get_server_certificate(("127.0.0.1", urlsplit(invitation["url"]).port))
        assert invitation["fingerprint"] == sha256(ssl.PEM_cert_to_DER_cert(served)).digest().hex(":").upper()

    made = invite(home, "--listen", "127.0.0.1", "--port", "0")
    fetch(made, home.paths.certificate)
    assert home.paths.certificate_key.stat().st_mode & 0o077 == 0
    with pytest.raises((ConnectionError, HTTPException)):
        Caller(made["url"]).open("GET", "/")

    own, key = home.root / "My Cert.pem", home.root / "My Key.pem"
    make_certificate(x509.IPAddress(ip_address("127.0.0.1")), own, key)
    own.write_bytes(b"\xef\xbb\xbf" + own.read_bytes().replace(b"\n", b"\r\n"))
    fetch(invite(home, "--listen", "127.0.0.1", "--cert", own.name, "--key", key.name), own)
    assert made["fingerprint"][:47] in home.ok("web", "--listen", "127.0.0.1")
    assert invite(home, "--local")["url"].startswith("http://127.0.0.1:")


def test_behind_a_proxy_the_link_and_the_origin_are_the_public_ones(home, daemon):
    port = free_port()
    invitation = invite(home, "--port", str(port), "--public-url", "https://Desk.example:443/")
    assert invitation["pair_url"].startswith("https://desk.example/#pair=")
    assert listeners(daemon) == [("127.0.0.1", port)]
    proxy = Caller(f"http://127.0.0.1:{port}")
    proxy.token = json.loads(proxy.pair(invitation["pair_url"])[1])
    for host in ("desk.example", f"127.0.0.1:{port}"):  # a proxy may pass the name on, or not
        assert proxy.call("fate", "", Host=host, Origin="https://desk.example")[0] == 200
    assert proxy.call("fate", "", Host="desk.example", Origin="http://desk.example")[0] == 403


def test_it_goes_off_even_if_that_cannot_be_saved(home, daemon):
    invite(home, "--port", "0")
    home.configure("sound = chime")
    until(lambda: home.client.snapshot().settings_problems)
    assert "The page is off" in fails(home, "--off")
    assert (listeners(daemon), home.client.snapshot().settings.web.on) == ([], False)


def test_revoking_cancels_an_open_link(home, url):
    Caller.paired(home)
    link = invite(home)["pair_url"]
    home.ok("web", "--revoke", home.client.snapshot().phone.devices[0].id)
    assert Caller(url).pair(link) == (403, SPENT.reason)


@pytest.mark.parametrize("label", ["Ask me in terminal", "Move to terminal"])
def test_a_page_of_the_release_still_hands_back_by_its_label(home, url, label):
    hook, item = home.ask(bash("ls"))
    paired = Caller.paired(home)
    paired.follow()
    assert paired.tap(item, label)[0] == 200
    assert reply_of(hook) is None
