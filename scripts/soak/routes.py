"""Damaged bodies for the routes of a real daemon and of its page's server. Each must be served or refused."""

import json
import random
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from functools import partial

from clippy.model.drafts import CHAT
from clippy.routes import changes, conversation, history, inbox, links, usage
from scripts.scratch import scratch_home
from scripts.soak.crowd import Crowd
from scripts.soak.verdicts import check
from scripts.soak.views import Phone
from tests.kit import rich_cards, wire
from tests.kit.mutations import mutated, oversized

OVERSIZED_BYTES = 900_000
Post = Callable[[bytes], int]  # returns the status


def _control_bodies(item: str) -> dict[str, object]:
    """Routes that start a program or connect to another machine are left out."""
    return {
        changes.CHANGES.path: {"session_id": "s0", "item_id": "", "whole_session": True, "sources": True},
        conversation.INFO.path: ["s0"],
        conversation.PAGE.path: ["s0", ""],
        conversation.MARK_READ.path: ["s0", "0-0"],
        usage.COST.path: {"sessions": ["s0"]},
        history.CLOSED_REQUESTS.path: "s0",
        inbox.SAVE_DRAFT.path: {"view": "v", "key": f"{CHAT}s0", "draft": {"note": "a", "other": {"0": "b"}}},
        inbox.DRAFTS.path: "v",
        inbox.CARD_OR_OUTCOME.path: item,
        inbox.STOP.path: "s0",
        links.REMOVE_CONTAINER.path: "dev",
    }


def _page_bodies(item: str, stream: str) -> dict[str, object]:
    lines = {"block": 0, "first": [1, 0], "last": [2, 0], "note": "a", "text": "b"}
    draft = {"note": "a", "picked": {"0": [0]}}
    return {
        "draft": {"key": f"{CHAT}s0", "draft": draft, "version": {"page": "p", "number": 1}},
        "unfold": {"item": item, "block": 0, "row": 0, "skip": 0},
        "comment": {"item": item, **lines},
        "filter": {"stream": stream, "query": "claude s"},
        "figures": stream,
        "timeline/more": {"session": "s0", "pages": 1},
        "stop": {"stream": stream, "id": "", "session": "s0", "expires": 1e10},
        "conversation/follow": {"stream": stream, "session": "s0"},
        "conversation/older": {"session": "s0", "cursor": "0:0"},
        "conversation/read": {"session": "s0", "row": "0-0"},
        "changes": {"session": "s0", "item": "", "whole_session": True},
    }


def _post_to_daemon(crowd: Crowd, path: str, body: bytes) -> int:
    with wire.connect(crowd.home.paths.control_socket) as connection, connection.makefile("rb") as response:
        connection.sendall(b"POST %b HTTP/1.0\r\nContent-Length: %d\r\n\r\n%b" % (path.encode(), len(body), body))
        return int(response.read().split()[1])


def _post_to_page(phone: Phone, name: str, body: bytes) -> int:
    with phone.caller.open("POST", f"/api/{name}", body) as response:
        return response.status


def run(options: Namespace) -> None:
    with scratch_home() as home:
        home.start_daemon()
        crowd, chance = Crowd(home, ["claude"]), random.Random(f"{options.seed} routes")
        crowd.give_files("s0")
        for step in ("prompt", "tool"):
            wire.reply_on(crowd.post(step, "s0")[1])
        hook, item = home.ask(rich_cards.edit(home))
        with closing(Phone(crowd)) as phone:
            daemon = [(path, partial(_post_to_daemon, crowd, path), b) for path, b in _control_bodies(item.id).items()]
            bodies = _page_bodies(item.id, phone.caller.stream)
            page = [(name, partial(_post_to_page, phone, name), body) for name, body in bodies.items()]
            for what, routes in (("body of a control route", daemon), ("body of a page's route", page)):
                _fuzz(what, routes, options.inputs, chance)
        log = home.paths.log.read_text()
        check("Those bodies answer no request, and log no error", hook.poll() is None and 'File "' not in log)
        if 'File "' in log:
            print(log[-6000:])


def _fuzz(what: str, routes: list[tuple[str, Post, object]], count: int, chance: random.Random) -> None:
    tried, failures = 0, {}
    for name, post, body in routes:
        good = json.dumps(body).encode()
        damaged = (mutated(good, chance) for _ in range(count // len(routes) + 1))
        for data in (good, *damaged, *oversized(good, OVERSIZED_BYTES)):
            tried += 1
            if (status := post(data)) >= 500 or status == 404:
                failures.setdefault(name, f"{status} for {len(data):,} bytes: {data[:150]!r}")
    check(f"Any {what} is served or refused", not failures, f"{tried:,} inputs for {len(routes)} routes")
    for name, example in failures.items():
        print(f"       {name}\n         {example}")
