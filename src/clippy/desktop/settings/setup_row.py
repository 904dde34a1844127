"""Clippy's own row on the Agents page: each agent's hooks, window access, and the desktop's add-on."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QTextEdit, QWidget

from clippy.buddies import registry
from clippy.describe.sessions import who
from clippy.describe.text import one_line
from clippy.desktop.cards.body import document_body
from clippy.desktop.cards.code import code_document
from clippy.desktop.cards.widgets import Kind, Text
from clippy.desktop.platform import current_platform
from clippy.desktop.platform.addon import Addon
from clippy.desktop.settings.buddy_preview import BuddyPreview
from clippy.desktop.settings.controls import ROW_WIDTH, side_by_side
from clippy.desktop.settings.page import Page
from clippy.desktop.theme import font
from clippy.model.cards import DetailBlock
from clippy.model.setup import InstallStatus, SetupOffer
from clippy.model.snapshot import Pose

HOOKS = "Hooks tell me when a session needs you, and carry your answer back."
ACCESS = "Window access lets me perch on a session's window, bring that forward, and keep quiet while you are in it."
DIFF_HEIGHT = 220


class SetupRow(QObject):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.page = page
        self.group = page.group("Clippy")
        self._connections: Sequence[InstallStatus] = ()
        self._open = ""  # the agent whose diff is shown
        self._reports: dict[str, Sequence[str]] = {}
        self._addon = page.context.platform.addon
        self._has_addon = False
        page.context.platform.windows.access_changed.connect(self._draw)
        self._draw()
        self.refresh()

    def refresh(self) -> None:
        self.page.call(self.page.client.connections, self._receive)
        if self._addon:
            self.page.call(partial(self._addon.is_installed, self.page.client), self._receive_addon)

    def _receive_addon(self, is_installed: bool) -> None:
        self._has_addon = is_installed
        self._draw()

    def introduce(self) -> None:
        settings = self.page.snapshot.settings
        out = [who(each) for each in self.page.snapshot.live_sessions if each.visible]
        speaking = f"Speaking for {one_line(', '.join(out), 140)}." if out else "Hidden until an agent needs you."
        character = one_line(registry.LABELS.get(settings.character, settings.character), 40)
        mode = "one buddy for all" if settings.one_for_all else "one buddy per session"
        self._introduction.show_text(f"{speaking}\nCharacter: {character}, size {settings.size.upper()}, {mode}.")
        self._preview.show_character(settings.character, Pose.IDLE)

    def abandon(self) -> None:
        """Reloads the status after a failure, because the files may be in any state."""
        if self._reports:
            self._reports = {}
            self.refresh()

    def _receive(self, connections: Sequence[InstallStatus]) -> None:
        self._connections = connections
        self._draw()

    def _draw(self) -> None:
        had_keyboard = self.group.isAncestorOf(self.page.window().focusWidget() or self.page)
        self.group.clear()
        self._preview = BuddyPreview("xs")
        self._introduction = Text("", font(), self.page.theme.ink, ROW_WIDTH - 80, "margin-left: 8px")
        self.group.add(side_by_side(self._preview, self._introduction, packed=True))
        self.introduce()
        self.group.add_note(HOOKS)
        for install_status in self._connections:
            self._add_hooks(install_status)
        self._add_access()
        if self._addon:
            self._add_addon(self._addon)
        self.page.order_tabs(self.group if had_keyboard else None)

    def _add_hooks(self, install_status: InstallStatus) -> None:
        agent, label, offer = install_status.agent, install_status.label, install_status.offer
        button = self.page.button
        buttons = []
        if offer and self._open != agent:
            buttons.append(button("Install…", partial(self._show_diff, agent), f"Install hooks in {label}"))
        if install_status.removable:
            buttons.append(button("Remove", partial(self._remove, agent), f"Remove hooks from {label}"))
        self._add_row(label, install_status.status, install_status.removable and not offer, *buttons)
        for line in self._reports.get(agent, ()):
            self.group.add_note(one_line(line, 600), self.page.theme.ink)
        if offer and self._open == agent:
            self._add_offer(offer)

    def _add_offer(self, offer: SetupOffer) -> None:
        theme, button = self.page.theme, self.page.button
        self.group.add_note(one_line(offer.explanation, 2000), theme.ink)
        change = DetailBlock(offer.diff.replace("\r\n", "\n"), "diff", offer.place)
        body = document_body(code_document([change], theme), "What would change", theme)
        if isinstance(body.view, QTextEdit):
            body.view.setLineWrapColumnOrWidth(ROW_WIDTH - 12)
        body.fit(DIFF_HEIGHT)
        self.group.add(body)
        label = "Replace them" if offer.replaces_original else "Install hooks"
        install = button(label, partial(self._install, offer), kind=Kind.PRIMARY)
        self.group.add(side_by_side(install, button("Not now", partial(self._show_diff, ""), kind=Kind.PLAIN)))

    def _add_access(self) -> None:
        platform, button = self.page.context.platform, self.page.button
        if refused := platform.windows.refused:
            settings = button("Open Settings", partial(QDesktopServices.openUrl, refused.settings_url))
            copy = button("Copy path", partial(current_platform().copy_text, refused.program))
            self._add_row("Window access", one_line(refused.explanation, 600), False, settings, copy)
        else:
            self._add_row("Window access", platform.windows_problem or "Available", not platform.windows_problem)
        self.group.add_note(ACCESS)

    def _add_addon(self, addon: Addon) -> None:
        label, work = ("Remove", addon.remove) if self._has_addon else ("Add", addon.install)
        change = partial(self._work, addon.name, "Working…", lambda: [work(self.page.client)])
        button = self.page.button(label, change, f"{label} the {addon.name}")
        self._add_row(addon.name, "Added" if self._has_addon else "Not added", self._has_addon, button)
        for line in self._reports.get(addon.name, ()):
            self.group.add_note(line, self.page.theme.ink)
        self.group.add_note(addon.explanation)

    def _add_row(self, title: str, status: str, good: bool, *buttons: QWidget) -> None:
        status = one_line(status, 600)
        line = self.group.add_row(title, f"✓ {status}" if good else status, *buttons)
        line.setStyleSheet(f"color: {self.page.theme.added if good else self.page.theme.warning}")

    def _show_diff(self, agent: str) -> None:
        self._open, self._reports = agent, {}
        self._draw()

    def _install(self, offer: SetupOffer) -> None:
        self._work(offer.agent, "Installing…", partial(self.page.client.accept, offer))

    def _remove(self, agent: str) -> None:
        self._work(agent, "Removing…", partial(self.page.client.remove_hooks, agent))

    def _work(self, agent: str, meanwhile: str, work: Callable[[], list[str]]) -> None:
        def report(lines: list[str]) -> None:
            self._reports = {agent: lines}
            self.refresh()

        self._open, self._reports = "", {agent: [meanwhile]}
        self._draw()
        self.page.error_changed.emit("")
        self.page.call(work, report)
