"""The window that starts a driven session, or goes back to an earlier one."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

from clippy.describe.offers import Draft
from clippy.describe.text import one_line
from clippy.desktop.cards.sheet import Sheet
from clippy.desktop.cards.widgets import Button, Kind, Text, elided, row
from clippy.desktop.launch.pickers import AgentPicker, FolderPicker
from clippy.desktop.settings.portrait import Portrait
from clippy.desktop.theme import CARD_WIDTH, GAP, PAPERCLIP_COLOUR, font, style_sheet, theme_for
from clippy.model import ClippyError
from clippy.model.drive import Drive, NewDrive
from clippy.model.launches import Choices
from clippy.model.settings import Settings
from clippy.model.snapshot import Pose

MARGIN, EARLIER_HEIGHT, MOST_EARLIER = 24, 170, 50
ABOUT = "No terminal: I run the agent, and you talk to it in a window of mine."


class DriveForm(QWidget):
    ordered = Signal(object)
    chosen = Signal(object)

    def __init__(self, choices: Choices, earlier: Sequence[Drive], settings: Settings, draft: Draft) -> None:
        super().__init__()
        theme = self.theme = theme_for(settings)
        self.draft, self._character = draft, settings.character
        self.setWindowTitle("New driven session")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setStyleSheet(style_sheet(theme, PAPERCLIP_COLOUR))
        sheet = self.sheet = Sheet(theme, PAPERCLIP_COLOUR)
        frame = QVBoxLayout(self)
        frame.setContentsMargins(MARGIN, MARGIN - GAP, MARGIN, MARGIN)
        frame.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        frame.addWidget(sheet)

        self._add_greeting()
        self.agents, self.folder = AgentPicker(choices.agents, theme), FolderPicker(theme)
        self.agents.set_here(False)  # an SDK brings its own agent, so only a start can tell what is missing
        self._add("Who", self.agents)
        self._add("In which folder", self.folder)
        self.folder.offer([each.folder for each in choices.recents if not each.host])
        self._add("To begin with")
        prompt = sheet.add_text_box("First prompt", "A first prompt, if you have one", draft, lines=3)
        self._plan = Button("Plan first", Kind.CHIP, theme, PAPERCLIP_COLOUR)
        sheet.add_chips([self._plan])
        self._start = sheet.button("Start", Kind.PRIMARY, self._submit)
        sheet.column.addWidget(sheet.problem)
        sheet.column.addLayout(row(self._start, sheet.button("Cancel", Kind.PLAIN, self.close)))
        if earlier:
            self._add("Or go back to", self._list(earlier[:MOST_EARLIER]))

        self.folder.box.returnPressed.connect(self._submit)
        for keys, action in (("Esc", self.close), ("Ctrl+W", self.close), ("Ctrl+Return", self._submit)):
            QShortcut(QKeySequence(keys), self, action)
        (prompt if self.folder.text else self.folder.box).setFocus()

    def refuse(self, error: ClippyError) -> None:
        self._start.set_label("Start")
        self._mascot.wear(self._character, Pose.STRESS)
        self.sheet.complain(str(error))
        self.folder.box.setFocus()

    def _add_greeting(self) -> None:
        self._mascot, words, across = Portrait("s"), QVBoxLayout(), QHBoxLayout()
        self._mascot.wear(self._character, Pose.WALK)
        room = CARD_WIDTH - self._mascot.width() - GAP
        words.setSpacing(2)
        words.addStretch()
        words.addWidget(Text(self.windowTitle(), font(22, bold=True), self.theme.ink, room))
        words.addWidget(Text(ABOUT, font(), self.theme.faint, room))
        words.addStretch()
        across.addWidget(self._mascot)
        across.addLayout(words, 1)
        self.sheet.column.addLayout(across)

    def _add(self, heading: str, *widgets: QWidget) -> None:
        self.sheet.column.addSpacing(4)
        for widget in (Text(heading, font(13, bold=True), self.theme.ink), *widgets):
            self.sheet.column.addWidget(widget)

    def _list(self, earlier: Sequence[Drive]) -> QWidget:
        inside, scroller = QWidget(), QScrollArea(widgetResizable=True)
        column = QVBoxLayout(inside)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for drive in earlier:
            when = "running" if drive.running else time.strftime("%d %b, %H:%M", time.localtime(drive.at))
            title = elided(one_line(drive.title) or "No prompt yet", font(13, bold=True), CARD_WIDTH - 40)
            about = f"{one_line(drive.project, 24)} · {drive.agent_label} · {when}"
            button = Button(title, Kind.PLAIN, self.theme, drive.colour, about)
            button.clicked.connect(lambda _=False, drive=drive: self.chosen.emit(drive))
            column.addWidget(button)
        scroller.setWidget(inside)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFixedHeight(min(inside.sizeHint().height(), EARLIER_HEIGHT))
        inside.setObjectName("options")  # which the style sheet makes transparent
        return scroller

    def _submit(self) -> None:
        if self.sheet.isEnabled():
            self.sheet.complain("")
            self.sheet.setEnabled(False)
            self._start.set_label("Starting…")
            self._mascot.wear(self._character, Pose.THINK)
            self.ordered.emit(
                NewDrive(self.agents.agent.name, self.folder.text, self.draft.note, self._plan.isChecked())
            )

    def paintEvent(self, _: QPaintEvent) -> None:
        QPainter(self).fillRect(self.rect(), QColor(self.theme.paper))
