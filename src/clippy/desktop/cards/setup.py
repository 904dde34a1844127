"""Sets agents up from the desktop: greets the user, installs the hooks, and sends a test card."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QDesktopServices

from clippy.client.calls import Client
from clippy.describe.setup import connecting_line, heading, in_groups, name_of, remarks, verb, without_backticks
from clippy.describe.text import one_line
from clippy.desktop.cards.balloon_content import BalloonContent
from clippy.desktop.cards.body import document_body
from clippy.desktop.cards.code import paged_code
from clippy.desktop.cards.widgets import Kind, Text, row
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.platform import current_platform
from clippy.desktop.platform.addon import Addon
from clippy.desktop.platform.windows import MissingPermission
from clippy.desktop.theme import PAPERCLIP_COLOUR, Theme, font
from clippy.model import ClippyError, Frozen
from clippy.model.cards import DetailBlock
from clippy.model.setup import SetupOffer

T = TypeVar("T")
UNDO = "Settings → Agents takes them out again"


class SetupResult(Frozen, frozen=True):
    title: str
    lines: tuple[str, ...]
    testable: str = ""  # the agent that a test card comes from, before this is shown


class OfferGroup(Frozen, frozen=True):
    offers: tuple[SetupOffer, ...]
    shows_diff: bool = False


Step = OfferGroup | SetupOffer | SetupResult | MissingPermission | Addon


class SetupFlow(QObject):
    changed = Signal()

    def __init__(self, connection: DaemonConnection) -> None:
        super().__init__()
        self.connection = connection
        self.steps: list[Step] = []
        self._left_out: set[str] = set()  # the agents that the user has unticked

    def begin(self, addon: Addon | None = None) -> None:
        def find_steps() -> list[Step]:
            offers = [offer for offer in client.setup_offers() if not offer.in_inbox]
            steps: list[Step] = [OfferGroup(group) for group in in_groups(offers)]
            steps += [offer for offer in offers if not offer.diff]
            with suppress(ClippyError):  # Settings says why an add-on cannot be installed
                if addon and client.snapshot().settings.offer_desktop_addon and not addon.is_installed(client):
                    steps.append(addon)
            return steps

        client = self.connection.client
        self.connection.call(find_steps, self._add)

    def _add(self, steps: list[Step]) -> None:
        self.steps += steps
        self.changed.emit()

    def put_off(self) -> None:
        self.steps = []
        self.changed.emit()

    def show_error(self, error: ClippyError) -> None:
        self._add_first(SetupResult("That did not work", (str(error),)))

    def _add_first(self, step: Step, instead_of: Step | None = None) -> None:
        self.steps = [step, *(each for each in self.steps if each is not instead_of)]
        self.changed.emit()

    def show_access(self, refused: MissingPermission | None) -> None:
        """Shows a refused permission until the user dismisses it or grants the permission."""
        self.steps = [step for step in self.steps if not isinstance(step, MissingPermission)]
        if refused:
            self.steps.insert(0, refused)
        self.changed.emit()

    def make_content(self, theme: Theme) -> BalloonContent:
        content = BalloonContent(theme, PAPERCLIP_COLOUR)
        step = self.steps[0]
        choices: dict[str, Callable[[], object]] = {"Got it": self._next_step}
        match step:
            case OfferGroup():
                choices = self._fill_offers(content, step)
            case SetupOffer() if step.diff:
                choices = self._fill_offers(content, OfferGroup((step,)))
            case SetupOffer():
                content.add_title(step.title, without_backticks(one_line(step.explanation, 2000)))
            case SetupResult():
                if step.lines:
                    content.add_markdown(step.title, "\n\n".join(step.lines))
                else:
                    content.add_title(step.title)
            case MissingPermission():
                content.add_title("I need your permission", without_backticks(one_line(step.explanation, 2000)))
                content.add_body(
                    document_body(paged_code([DetailBlock(step.program)], theme), "The program to allow", theme)
                )
                choices = {
                    "Open Settings": partial(QDesktopServices.openUrl, step.settings_url),
                    "Copy path": partial(current_platform().copy_text, step.program),
                    "Got it": self._next_step,
                }
            case Addon():
                explanation = f"{without_backticks(step.explanation)} Settings → Agents undoes it."
                content.add_title(f"Add my {step.name}?", explanation)
                choices = {
                    "Yes, add": partial(self._install_addon, step),
                    "Not now": self._next_step,
                    "Don't ask again": self._stop_offering_addon,
                }
        kinds = (Kind.PRIMARY, Kind.PLAIN, Kind.QUIET)
        content.column.addLayout(row(*map(content.button, choices, kinds, choices.values())))
        return content

    def _fill_offers(self, content: BalloonContent, group: OfferGroup) -> dict[str, Callable[[], object]]:
        """Returns the buttons."""
        offers, theme = group.offers, content.theme
        content.add_title(*heading(offers))
        for offer in offers if len(offers) > 1 and not group.shows_diff else ():
            box = content.button(name_of(offer), Kind.CHECK, partial(self._toggle, offer.agent))
            box.setChecked(offer.agent not in self._left_out)
            content.column.addWidget(box)
        content.column.addWidget(Text(connecting_line(offers, UNDO), font(), theme.ink))
        for remark in remarks(offers):
            content.column.addWidget(Text(one_line(remark, 600), font(12, bold=True), theme.warning))
        if group.shows_diff:
            changes = [_diff_of(offer) for offer in self._ticked(offers) or offers]
            content.add_body(document_body(paged_code(changes, theme), "What would change", theme))
        content.column.addWidget(content.problem)
        replaces = any(offer.replaces_original for offer in offers)
        toggle_diff = partial(self._next_step, replace(group, shows_diff=not group.shows_diff))
        return {
            "Replace them" if replaces and len(offers) == 1 else f"{verb(offers)} hooks": partial(
                self._install, content, offers
            ),
            "Not now": self._next_step,
            "Hide the change" if group.shows_diff else "Show the change": toggle_diff,
        }

    def _toggle(self, agent: str) -> None:
        self._left_out ^= {agent}

    def _ticked(self, offers: Sequence[SetupOffer]) -> list[SetupOffer]:
        return [offer for offer in offers if offer.agent not in self._left_out]

    def _install(self, content: BalloonContent, offers: Sequence[SetupOffer]) -> None:
        if ticked := self._ticked(offers):
            self._work("Installing…", partial(_install_all, self.connection.client, ticked), lambda result: result)
        else:
            content.show_error("Tick at least one agent, or choose Not now.")

    def _install_addon(self, addon: Addon) -> None:
        install = partial(addon.install, self.connection.client)
        self._work("Adding…", install, lambda said: SetupResult(addon.name, (said,)))

    def _stop_offering_addon(self) -> None:
        self._next_step()
        stop = partial(self.connection.client.configure, {"offer_desktop_addon": False})
        self.connection.call(stop, failed=self.show_error)

    def _test(self, installed: SetupResult) -> None:
        """Every step waits for the test card's answer. A card that replaced a step would warn that it did so."""

        def report(said: str) -> None:
            self.steps += [SetupResult(installed.title, (said, *installed.lines)), *later]
            self.changed.emit()

        later = self.steps
        self.put_off()
        send = partial(self.connection.client.send_test_card, installed.testable)
        self.connection.call(send, report, lambda error: report(f"The test card could not be sent: {error}"))

    def _work(self, title: str, work: Callable[[], T], report: Callable[[T], SetupResult]) -> None:
        def finish(outcome: SetupResult) -> None:
            if outcome.testable:
                self.steps = [step for step in self.steps if step is not meanwhile]
                self._test(outcome)
            else:
                self._add_first(outcome, instead_of=meanwhile)

        def fail(error: ClippyError) -> None:
            finish(SetupResult("That did not work", (str(error),)))

        meanwhile = SetupResult(title, ())
        self._next_step(meanwhile)
        self.connection.call(work, lambda result: finish(report(result)), fail)

    def _next_step(self, *steps: Step) -> None:
        self.steps[:1] = steps
        self.changed.emit()


def _diff_of(offer: SetupOffer) -> DetailBlock:
    return DetailBlock(offer.diff.replace("\r\n", "\n"), "diff", offer.place)


def _install_all(client: Client, offers: Sequence[SetupOffer]) -> SetupResult:
    """One agent's failure does not stop the others."""
    lines: list[str] = []
    connected: list[str] = []
    for offer in offers:
        try:
            lines += client.accept(offer)
            connected.append(offer.agent)
        except ClippyError as error:
            lines += [f"{name_of(offer)}: not connected.", str(error)]
    testable = connected[0] if connected else ""
    if len(offers) == 1:
        return SetupResult(lines[0], tuple(lines[1:]), testable)
    return SetupResult(f"Hooks installed for {len(connected)} of {len(offers)} agents", tuple(lines), testable)
