"""The routes that a browser can call. All but `pair` need a paired device's token, and some a permission."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from clippy.client.deduplication import RepeatGuard
from clippy.client.phone import PhoneClient
from clippy.describe import labels
from clippy.describe.card_actions import CardAction, Draft
from clippy.describe.card_content import known_outcome, named_outcome, shown_offers
from clippy.describe.text import one_line
from clippy.describe.usage_rows import spend_parts, waiting_parts
from clippy.model import ClippyError, Frozen
from clippy.model.answers import STILL_SENDING
from clippy.model.cards import Card, Questions
from clippy.model.drafts import CHAT, ITEM
from clippy.model.history import ClosedBy
from clippy.model.phone import Device, PairingRefusal, PushSubscription
from clippy.model.usage import CostQuery
from clippy.routes.usage import COST
from clippy.web import art, launching
from clippy.web.changes import ChangesRequest, ShownChanges
from clippy.web.conversation import Conversations, OlderPage, ReadMark
from clippy.web.device_names import browser_name
from clippy.web.diff_elements import Comment, Unfold, commented_note, unfolded_nodes
from clippy.web.drafts import DraftRelay, Edit, Version, view_of
from clippy.web.launching import Resume, Start
from clippy.web.permissions import Permission, admitted, require, token_of
from clippy.web.session_view import MoreEvents, timeline_view, usage_part_view
from clippy.web.stream import Filter, Follow, Streams

T = TypeVar("T")
R = TypeVar("R", "ButtonPress", "Prompt", "Stop", Start, Resume)
NEVER_ARRIVED = "That never reached Clippy, so nothing was sent: try again."
TOO_SLOW = "That tap took too long to arrive, so nothing was sent: try again."
FORGOTTEN = "Clippy has restarted, and cannot tell whether that arrived: look before you send it again."
# The page of release 0.1 names a button by its label, and may still be open after an upgrade.
RELEASED_LABELS = dict.fromkeys(("Ask me in terminal", "Move to terminal"), labels.ANSWER_IN_TERMINAL)


class ButtonPress(Frozen, frozen=True, forbid_unknown_fields=True):
    """A press of a button, named by its key or else its label, with what was typed and selected on its card."""

    stream: str
    item: str
    label: str = ""
    draft: Draft = msgspec.field(default_factory=Draft)
    key: str = ""
    expires: float | None = None  # by this computer's clock. Soon after this time, the page reports a failure
    id: str = ""  # a repeat with the same id gets the first result. Pages of older releases send none
    version: Version | None = None  # of the draft, which is saved first


class Prompt(Frozen, frozen=True, forbid_unknown_fields=True):
    stream: str
    session: str
    text: str
    id: str = ""
    version: Version | None = None


class Stop(Frozen, frozen=True, forbid_unknown_fields=True):
    stream: str
    id: str
    session: str
    expires: float  # as a button's, so that a late tap does not stop a later turn


class Api:
    def __init__(self, daemon: PhoneClient) -> None:
        self.daemon = daemon
        self.drafts = DraftRelay(daemon)
        self.streams = Streams(daemon.paths, self.drafts)
        self.conversations, self.changes = Conversations(daemon.paths), ShownChanges(daemon)
        self._guards: dict[str, RepeatGuard[object]] = defaultdict(RepeatGuard)  # by device

    def routes(self) -> list[web.RouteDef]:
        call = self._call
        return [
            web.post("/api/pair", self.pair),
            web.get("/api/events", self._paired(self.streams.serve)),
            web.post("/api/here", call(str, self.streams.renew)),
            web.post("/api/answer", self._once(ButtonPress, self.answer)),
            web.post("/api/answer/result", self._once(ButtonPress, self._never_arrived)),
            web.post("/api/draft", call(Edit, self.drafts.save)),
            web.post("/api/unfold", call(Unfold, self.unfold)),
            web.post("/api/comment", call(Comment, self.comment)),
            web.post("/api/typing", call(str, self.typing)),
            web.post("/api/fate", call(str, self.outcome_text)),
            web.post("/api/send", self._once(Prompt, self.send)),
            web.post("/api/send/result", self._once(Prompt, self._never_arrived)),
            web.post("/api/timeline", call(str, self.timeline)),
            web.post("/api/timeline/more", call(MoreEvents, self.longer_timeline)),
            web.post("/api/usage", call(type(None), self.usage)),
            web.post("/api/reel", call(art.SpriteRequest, self.sprite_frames)),
            web.post("/api/figures", call(str, self.streams.refresh_figures)),
            web.post("/api/filter", call(Filter, self.streams.filter)),
            web.post("/api/stop", self._once(Stop, self.stop)),
            web.post("/api/stop/result", self._once(Stop, self._never_arrived)),
            web.post("/api/push/key", call(type(None), self.push_key)),
            web.post("/api/push/subscribe", call(PushSubscription, self.subscribe)),
            web.post("/api/push/unsubscribe", call(type(None), self.subscribe)),
            web.post("/api/push/test", call(type(None), self.test_notification)),
            # These need "read". `follow` checks that itself, because any page may stop following.
            web.post("/api/conversation/follow", call(Follow, self.streams.follow)),
            web.post("/api/conversation/older", call(OlderPage, self.conversations.older, "read")),
            web.post("/api/conversation/read", call(ReadMark, self.conversations.mark_read, "read")),
            web.post("/api/changes", call(ChangesRequest, self.changes.load, "read")),
            web.post("/api/changes/unfold", call(Unfold, self.changes.unfold, "read")),
            web.post("/api/changes/comment", call(Comment, self.changes.comment, "read")),
            # These need "start". `start` and `resume` check that themselves, so that a repeat gets the first result.
            web.post("/api/start/choices", call(type(None), self.start_choices, "start")),
            web.post("/api/start", self._once(Start, self.start)),
            web.post("/api/start/result", self._once(Start, self._never_arrived)),
            web.post("/api/resume", self._once(Resume, self.resume)),
            web.post("/api/resume/result", self._once(Resume, self._never_arrived)),
        ]

    async def pair(self, request: web.Request) -> web.Response:
        code = msgspec.json.decode(await request.read(), type=str)
        name = browser_name(request.headers)
        token = await asyncio.to_thread(self.daemon.pair, code, name, token_of(request))
        if isinstance(token, PairingRefusal):
            return web.Response(status=429 if token.too_many else 403, text=token.reason)
        return web.json_response(token)

    async def answer(self, press: ButtonPress, device: Device) -> object:
        if press.version:
            await self.drafts.save(Edit(ITEM + press.item, press.draft, press.version), device)
        card = await self._open_card(press.item)
        offer = _pressed_action(press, await asyncio.to_thread(shown_offers, card))
        if not _fits(press.draft, card):
            raise ClippyError("This card has no such option.")
        self.streams.require(press.stream)

        def send() -> str:
            # The expiry is checked inside the thread, because the call may have waited for a free thread.
            if press.expires is not None and time.time() > press.expires:
                raise ClippyError(TOO_SLOW)
            answer = offer.answer(press.draft)
            return self.daemon.answer(press.item, answer, ClosedBy.WEB, device.name, **_origin(press, device))

        outcome = await asyncio.to_thread(send)
        if not press.id:
            return f"{outcome.capitalize()}."
        return {"said": named_outcome(card, outcome), "is_open": outcome == STILL_SENDING}

    async def unfold(self, request: Unfold, _: Device) -> object:
        """A file's unchanged lines reach the phone only through this route."""
        return await asyncio.to_thread(unfolded_nodes, await self._open_card(request.item), request)

    async def comment(self, comment: Comment, _: Device) -> str:
        """Returns the note with the quotation and the comment added. The page saves it as it saves any edit."""
        return await asyncio.to_thread(commented_note, await self._open_card(comment.item), comment)

    async def _open_card(self, item_id: str) -> Card:
        card = await asyncio.to_thread(self.daemon.card_or_outcome, item_id)
        if isinstance(card, str):
            raise ClippyError(f"Too late: it was {known_outcome(card)}.")
        return card

    async def typing(self, item_id: str, _: Device) -> None:
        await asyncio.to_thread(self.daemon.typing, item_id)

    async def outcome_text(self, item_id: str, _: Device) -> str:
        """Returns how a card was closed, as text that follows the card's name, or "" if it is still open."""
        found = await asyncio.to_thread(self.daemon.card_or_outcome, item_id)
        return f"was {known_outcome(found)}." if isinstance(found, str) else ""

    async def send(self, prompt: Prompt, device: Device) -> str:
        if prompt.version:
            await self.drafts.save(Edit(CHAT + prompt.session, Draft(prompt.text), prompt.version), device)
        self.streams.require(prompt.stream)
        send = partial(self.daemon.send, prompt.session, prompt.text, afar=True, **_origin(prompt, device))
        return one_line(await asyncio.to_thread(send))

    async def stop(self, request: Stop, _: Device) -> str:
        self.streams.require(request.stream)

        def stop() -> str:
            if time.time() > request.expires:
                raise ClippyError(TOO_SLOW)
            return self.daemon.stop_turn(request.session)

        return one_line(await asyncio.to_thread(stop))

    async def start_choices(self, _: None, __: Device) -> object:
        return await asyncio.to_thread(launching.choices_view, self.daemon)

    async def start(self, request: Start, device: Device) -> str:
        require(device, "start")
        self.streams.require(request.stream)
        return await asyncio.to_thread(launching.start, self.daemon, request)

    async def resume(self, request: Resume, device: Device) -> str:
        require(device, "start")
        self.streams.require(request.stream)
        return await asyncio.to_thread(launching.resume, self.daemon, request)

    async def _never_arrived(self, request: ButtonPress | Prompt | Stop | Start | Resume, _: Device) -> None:
        """Answers a page that asks for the result of an unknown id. If that request arrives later, it fails too."""
        raise ClippyError(NEVER_ARRIVED if self.streams.is_of_this_run(request.stream) else FORGOTTEN)

    async def push_key(self, _: None, __: Device) -> str:
        return await asyncio.to_thread(self.daemon.push_key)

    async def subscribe(self, subscription: PushSubscription | None, device: Device) -> None:
        await asyncio.to_thread(self.daemon.subscribe, device.id, subscription)

    async def test_notification(self, _: None, device: Device) -> None:
        await asyncio.to_thread(self.daemon.send_test_notification, device.id)

    async def timeline(self, session_id: str, device: Device) -> object:
        return await self.longer_timeline(MoreEvents(session_id), device)

    async def longer_timeline(self, wanted: MoreEvents, _: Device) -> object:
        day = await asyncio.to_thread(self.daemon.day)
        requests = [] if day.problem else await asyncio.to_thread(self.daemon.endings, wanted.session)
        return timeline_view(day, wanted, requests)

    async def usage(self, _: None, __: Device) -> object:
        def gather() -> object:
            spent = spend_parts(None, self.daemon.call(COST, CostQuery(sessions=())), self.daemon.snapshot().settings)
            return [usage_part_view(part) for part in (*spent, *waiting_parts(self.daemon.day()))]

        return await asyncio.to_thread(gather)

    async def sprite_frames(self, sprite: art.SpriteRequest, _: Device) -> object:
        return await asyncio.to_thread(art.sprite_frames, sprite)

    def _paired(
        self, serve: Callable[[web.Request, Device], Awaitable[web.StreamResponse]], needs: Permission | None = None
    ) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            return await serve(request, await admitted(self.daemon, request, needs))

        return handle

    def _once(self, shape: type[R], work: Callable[[R, Device], Awaitable[object]]) -> Handler:
        """Runs each request id once. This check is first, because a repeat's stream or card may be closed by now."""

        async def once(request: R, device: Device) -> object:
            content = msgspec.json.encode(request)
            return await self._guards[device.id].run(request.id, content, partial(work, request, device))

        return self._call(shape, once)

    def _call(
        self, shape: type[T], work: Callable[[T, Device], Awaitable[object]], needs: Permission | None = None
    ) -> Handler:
        async def serve(request: web.Request, device: Device) -> web.Response:
            result = await work(msgspec.json.decode(await request.read(), type=shape), device)
            if needs:  # again, because a large diff takes a while, and the permission may have gone meanwhile
                await admitted(self.daemon, request, needs)
            response = web.Response(body=msgspec.json.encode(result), content_type="application/json")
            if shape is art.SpriteRequest:  # only art is compressed: compressed sizes can leak secrets
                response.enable_compression()
            return response

        return self._paired(serve, needs)


def _origin(request: ButtonPress | Prompt, device: Device) -> dict[str, str]:
    """Only a page that saves its drafts names its view. For any other, the daemon keeps failed text in a notice."""
    view = view_of(device) if request.version else ""
    return {"view": view, "request_id": f"{device.id}-{request.id}" if request.id else ""}


def _pressed_action(press: ButtonPress, offered: list[CardAction]) -> CardAction:
    label = RELEASED_LABELS.get(press.label, press.label)
    match [offer for offer in offered if (offer.key == press.key if press.key else offer.label == label)]:
        case [offer]:
            return offer
        case []:
            raise ClippyError("This card has no such button.")
        case _:
            raise ClippyError("Several buttons have that name, so nothing was sent: reload the page, then try again.")


def _fits(draft: Draft, card: Card) -> bool:
    asked = dict(enumerate(card.questions)) if isinstance(card, Questions) else {}
    return all(
        index in asked and picked <= set(range(len(asked[index].options))) for index, picked in draft.picked.items()
    )
