"""Tells each target when an item waits and the user is away, and tries again for as long as the item waits."""

import asyncio
import math
import time
from contextlib import suppress
from typing import Literal, NamedTuple

from aiohttp import web
from msgspec.structs import replace

from clippy.daemon.control.handlers import handle
from clippy.daemon.desktop_bridge import DesktopBridge
from clippy.daemon.engine import Engine
from clippy.daemon.log import log
from clippy.daemon.sessions.presence_tracker import PRESENCE_TIMEOUT_SECS as PRESENCE_TIMEOUT_SECS
from clippy.daemon.sessions.presence_tracker import seconds_until_away
from clippy.describe.text import one_line
from clippy.features.push.jobs import Notify, Workers
from clippy.features.push.outbox import Outbox, Shown
from clippy.features.push.schedule import News, PushSchedule, Wait
from clippy.features.push.senders import Message, message_of, post_to_ntfy, post_to_webhook
from clippy.features.push.subscriptions import Subscriptions, check_subscription
from clippy.features.push.web_push import SubscriptionGone, WebPush, can_clear, check_address
from clippy.model import ClippyError
from clippy.model.phone import PushSubscription
from clippy.model.snapshot import Snapshot
from clippy.routes import push
from clippy.store.paths import Paths

NOWHERE = "There is nowhere to post to: turn on notifications on the page, or give an ntfy topic or a webhook first."


class Target(NamedTuple):
    kind: Literal["ntfy", "webhook", "apprise", "device"]
    address: str  # a secret URL, or a device's id
    name: str = ""  # for messages, where the kind does not say enough


class PushService:
    def __init__(self, engine: Engine, desktop: DesktopBridge, paths: Paths) -> None:
        self.engine, self.desktop = engine, desktop
        self._schedule = PushSchedule(engine.core.state)
        self._workers = Workers()
        self._web_push = WebPush(paths.push_key, self._workers)
        self._subscriptions = Subscriptions(paths.push_subscriptions)
        self._outboxes: dict[Target, Outbox] = {}
        self._paired: set[str] = set()
        self._problems: dict[Target, str] = {}
        self._lost = ""  # why a subscription has gone, until a browser subscribes again
        self._touched_at = -math.inf  # the last time that the user is known to have used the desk
        engine.snapshot_parts.append(self._add_status)

    def routes(self) -> list[web.RouteDef]:
        shielded = self.engine.run_shielded
        return [
            handle(push.TEST_MESSAGE, lambda _: shielded(self._test(self._targets()))),
            handle(push.TEST_NOTIFICATION, lambda device_id: shielded(self._test_device(device_id))),
            handle(push.CHECK_ADDRESS, lambda _: check_address(self.engine.phone.listening)),
            handle(push.PUBLIC_KEY, lambda _: shielded(self._web_push.public_key())),
            handle(push.SUBSCRIBE, lambda body: shielded(self._subscribe(*body))),
        ]

    def _add_status(self, snapshot: Snapshot) -> Snapshot:
        notified = tuple(each.id for each in snapshot.phone.devices if each.id in self._subscriptions.by_device)
        problem = " ".join(self._problems.values()) or self._lost
        return replace(snapshot, phone=replace(snapshot.phone, message_problem=problem, notified=notified))

    def _targets(self) -> list[Target]:
        """A device is left out while the page is off, because its notification would open nothing."""
        settings, phone = self.engine.settings.messages, self.engine.phone
        devices = phone.devices if self.engine.settings.web.on else ()
        targets = [
            Target("ntfy", settings.ntfy),
            Target("webhook", settings.webhook),
            *(Target("apprise", url, url.partition("://")[0]) for url in dict.fromkeys(settings.apprise)),
            *(Target("device", each.id, each.name) for each in devices if each.id in self._subscriptions.by_device),
        ]
        return [target for target in targets if target.address]

    async def run(self) -> None:
        try:
            await self._subscriptions.load()
        except ClippyError as error:
            log.warning(error)
            self._lost = str(error)
        with self.engine.following() as changed:
            try:
                while True:
                    changed.clear()
                    self._follow_targets()
                    retry_at = self._post_outboxes()
                    due = self._schedule.due_at() if self._outboxes else None
                    due = None if due is None else max(due, self._away_at())
                    if due is None or due > time.monotonic():
                        wake_at = min((at for at in (due, retry_at) if at is not None), default=None)
                        with suppress(TimeoutError):
                            async with asyncio.timeout(wake_at and wake_at - time.monotonic()):
                                await changed.wait()
                    elif (left := await seconds_until_away(self.engine, self.desktop)) > 0:
                        self._touched_at = time.monotonic() + left - self.engine.settings.idle_secs
                    elif (due := self._schedule.due_at()) is not None and due <= time.monotonic():  # it may have gone
                        waits = self._schedule.take_unsent()
                        for outbox in self._outboxes.values():
                            outbox.add(waits)
            finally:
                self._set_can_tell(False)

    def _away_at(self) -> float:
        """The user cannot count as away before this time. With no desktop, they count as away at once."""
        return self._touched_at + self.engine.settings.idle_secs if self.desktop.has_desktop else -math.inf

    def _follow_targets(self) -> None:
        phone, subscribed = self.engine.phone, self._subscriptions.by_device
        # Only a device that was seen and has gone counts as revoked: at the start, the list may not be loaded yet.
        paired = {device.id for device in phone.devices}
        if revoked := (self._paired - paired) & subscribed.keys():
            for device_id in revoked:
                del subscribed[device_id]
            self.engine.spawn(self._subscriptions.save())
        self._paired = paired
        self._outboxes = {target: self._outboxes.get(target) or Outbox() for target in self._targets()}
        for target in self._problems.keys() - self._outboxes.keys():
            self._set_problem(target, "")
        self._set_can_tell(bool(self._outboxes and paired and phone.listening))

    def _set_can_tell(self, can_tell: bool) -> None:
        if can_tell != self.engine.core.state.can_tell_phone:
            with self.engine.changing() as now:
                self.engine.core.set_can_tell_phone(can_tell, now)

    def _post_outboxes(self) -> float | None:
        """Start the posts that are due, and return when the next retry is."""
        retries = []
        for target, outbox in self._outboxes.items():
            for tag in outbox.forget_ended(self._schedule.entry_of):
                self.engine.spawn(self._clear(target, tag))
            if outbox.due_at is None or self.engine.core.state.asleep_until is not None:
                continue
            if outbox.due_at > time.monotonic():
                retries.append(outbox.due_at)
            else:
                waits = outbox.begin()
                self.engine.spawn(self._deliver(target, outbox, waits, self._schedule.news_of(waits)))
        return min(retries, default=None)

    async def _deliver(self, target: Target, outbox: Outbox, waits: list[Wait], news: News) -> None:
        failed = waits
        try:
            if not await self._post(target, news):
                failed = []
                if target.kind == "device":
                    outbox.shown.append(Shown(news.item_id, waits))
        finally:
            outbox.end(failed, time.monotonic())
            self.engine.publish()  # this wakes `run`

    async def _clear(self, target: Target, tag: str) -> None:
        """It is tried once: the page also clears old notifications when it opens."""
        if (subscription := self._subscriptions.by_device.get(target.address)) and can_clear(subscription):
            await self._web_push.clear(subscription, tag)

    async def _test(self, targets: list[Target]) -> None:
        if not targets:
            raise ClippyError(NOWHERE)
        problems = await asyncio.gather(*(self._post(target, News()) for target in targets))
        if any(problems):
            raise ClippyError(" ".join(filter(None, problems)))

    async def _test_device(self, device_id: str) -> None:
        await self._test([each for each in self._targets() if (each.kind, each.address) == ("device", device_id)])

    async def _post(self, target: Target, news: News) -> str:
        """Return a sentence that says what went wrong, or "" on success."""
        listening = self.engine.phone.listening
        message = message_of(news, listening.url if listening else "", self.engine.settings.messages.name_project)
        problem = ""
        try:
            await self._send(target, message, news.item_id)
        except ClippyError as error:
            problem = f"{one_line(target.name, 60)}: {error}" if target.name else str(error)
            if isinstance(error, SubscriptionGone):
                self._lost = problem
            if not self._problems.get(target, "").endswith(problem):
                log.warning(problem)
        self._set_problem(target, problem and f"{time.strftime('%a %H:%M')}: {problem}")
        return problem

    async def _send(self, target: Target, message: Message, item_id: str) -> None:
        match target.kind:
            case "ntfy":
                await post_to_ntfy(target.address, message)
            case "webhook":
                await post_to_webhook(target.address, message)
            case "apprise":
                await self._workers.run(Notify(target.address, message.text_with_link))
            case "device" if subscription := self._subscriptions.by_device.get(target.address):
                try:
                    await self._web_push.notify(subscription, message.text, item_id)
                except SubscriptionGone:
                    if self._subscriptions.by_device.get(target.address) == subscription:
                        del self._subscriptions.by_device[target.address]
                        self.engine.spawn(self._subscriptions.save())
                    raise

    def _set_problem(self, target: Target, problem: str) -> None:
        if problem != self._problems.get(target, ""):
            self._problems = {each: text for each, text in (self._problems | {target: problem}).items() if text}
            self.engine.publish()

    async def _subscribe(self, device_id: str, subscription: PushSubscription | None) -> None:
        paired, before = {device.id for device in self.engine.phone.devices}, self._subscriptions.by_device
        if device_id not in paired:
            raise ClippyError("This browser is not paired.")
        kept = {each: before[each] for each in before.keys() & (paired - {device_id})}
        if subscription:
            check_subscription(subscription)
            kept[device_id], self._lost = subscription, ""
        if kept != before:
            self._subscriptions.by_device = kept
            self._follow_targets()
            self.engine.publish()
            await self._subscriptions.save()
