"""The New agent window. Closing it frees everything in it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from clippy.describe.offers import Draft
from clippy.desktop.cards.sheet import Sheet
from clippy.desktop.cards.widgets import Kind, Text, row
from clippy.desktop.launch.pickers import AgentPicker, FolderPicker, Suggesting
from clippy.desktop.settings.portrait import Portrait
from clippy.desktop.theme import CARD_WIDTH, GAP, PAPERCLIP_COLOUR, font, style_sheet, theme_for
from clippy.model import ClippyError
from clippy.model.launches import Choices, Order
from clippy.model.settings import Settings
from clippy.model.snapshot import Pose

MARGIN = 24
ABOUT = "It runs in tmux, and keeps going when I quit. I will pop up when it needs you."


class NewAgentForm(QWidget):
    ordered = Signal(object)

    def __init__(self, choices: Choices, settings: Settings, draft: Draft) -> None:
        super().__init__()
        self.choices, self.settings, self.draft = choices, settings, draft
        theme = self.theme = theme_for(settings)
        self.setWindowTitle("New agent")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setStyleSheet(style_sheet(theme, PAPERCLIP_COLOUR))
        sheet = self.sheet = Sheet(theme, PAPERCLIP_COLOUR)
        frame = QVBoxLayout(self)
        frame.setContentsMargins(MARGIN, MARGIN - GAP, MARGIN, MARGIN)
        frame.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        frame.addWidget(sheet)

        self._add_greeting()
        self.agents = AgentPicker(choices.agents, theme)
        self._add("Who", self.agents)
        self._add_where()
        self.folder = FolderPicker(theme)
        self._add("In which folder", self.folder)
        self._add("To begin with")
        self._prompt = sheet.add_text_box("First prompt", "A first prompt, if you have one", draft, lines=3)
        self._start = sheet.button("Start", Kind.PRIMARY, self._submit)
        sheet.column.addWidget(sheet.problem)
        sheet.column.addSpacing(GAP)
        sheet.column.addLayout(row(self._start, sheet.button("Cancel", Kind.PLAIN, self.close)))

        self.host.changed.connect(self._offer_folders)
        for line in (self.host, self.folder):
            line.entered.connect(self._submit)
            line.changed.connect(sheet.problem.hide)
        for keys, action in (("Ctrl+W", self.close), ("Ctrl+Return", self._submit)):
            QShortcut(QKeySequence(keys), self, action)
        self._choose_where()
        (self._prompt if self.folder.text else self.folder.box).setFocus()

    def present(self) -> None:
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def _add_greeting(self) -> None:
        self._mascot, words, across = Portrait("s"), QVBoxLayout(), QHBoxLayout()
        self._pose(Pose.EXCITED)
        room = CARD_WIDTH - self._mascot.width() - GAP
        words.setSpacing(2)
        words.addStretch()
        words.addWidget(Text("New agent", font(22, bold=True), self.theme.ink, room))
        words.addWidget(Text(ABOUT, font(), self.theme.faint, room))
        words.addStretch()
        across.addWidget(self._mascot)
        across.addLayout(words, 1)
        self.sheet.column.addLayout(across)

    def _add(self, heading: str, *widgets: QWidget) -> None:
        self.sheet.column.addSpacing(4)
        for widget in (Text(heading, font(13, bold=True), self.theme.ink), *widgets):
            self.sheet.column.addWidget(widget)

    def _add_where(self) -> None:
        here, self._over_ssh = (
            self.sheet.button(label, Kind.CHIP, self._choose_where) for label in ("On this machine", "Over SSH")
        )
        group = QButtonGroup(self)
        group.addButton(here)
        group.addButton(self._over_ssh)
        here.setChecked(True)
        self._add("Where")
        self.sheet.column.addLayout(row(here, self._over_ssh))
        self.host = Suggesting("Host", "user@host, or an alias from your SSH config", self.theme)
        self.sheet.column.addWidget(self.host)
        self.host.suggest({host: host for host in self.choices.hosts})

    def _choose_where(self) -> None:
        far = self._over_ssh.isChecked()
        self.host.setVisible(far)
        self.agents.set_here(not far)
        self._offer_folders()
        if far and not self.host.text:
            self.host.box.setFocus()

    def _offer_folders(self) -> None:
        far = self._over_ssh.isChecked()
        host = self.host.text.strip() if far else ""
        recents = [each.folder for each in self.choices.recents if each.host == host and bool(host) == far]
        self.folder.offer(recents, here=not far)

    def _pose(self, pose: Pose) -> None:
        self._mascot.wear(self.settings.character, pose)

    def _submit(self) -> None:
        host = self.host.text.strip() if self._over_ssh.isChecked() else ""
        if self._over_ssh.isChecked() and not host:
            self.sheet.complain("Say which host: user@host, or an alias.")
        elif self.sheet.isEnabled():
            self._focused = self.focusWidget()
            self.sheet.complain("")
            self.sheet.setEnabled(False)
            self._start.set_label("Connecting…" if host else "Starting…")
            self._pose(Pose.THINK)
            self.ordered.emit(Order(self.agents.agent.name, self.folder.text, host, self.draft.note))

    def refuse(self, error: ClippyError) -> None:
        self._start.set_label("Start")
        self._pose(Pose.STRESS)
        self.sheet.complain(str(error))
        (self._focused or self.folder.box).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # a shortcut would also take the Escape that closes a list of folders
            self.close()

    def paintEvent(self, _: QPaintEvent) -> None:
        QPainter(self).fillRect(self.rect(), QColor(self.theme.paper))
