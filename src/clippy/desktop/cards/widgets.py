"""The small widgets of a card. None of them parses its text as markup."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QLabel, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from clippy.describe import labels
from clippy.desktop.cards.pages import has_long_word
from clippy.desktop.theme import CARD_WIDTH, CONTROL_RADIUS, GAP, ON_SESSION_COLOUR, Theme, font

DIMMED_OPACITY = 0.4
KEY_CAP_GAP = 6
TEXT_BOXES = (QLineEdit, QPlainTextEdit)


@cache
def with_ctrl(letter: str) -> str:
    """Returns the combination as this system writes it, such as Ctrl+Y or ⌘Y."""
    return QKeySequence(f"Ctrl+{letter}").toString(QKeySequence.SequenceFormat.NativeText)


def key_name(event: QKeyEvent) -> str:
    """Returns a key as in "y", "3", "left" or "ctrl+y", where Ctrl is ⌘ on a Mac. With Alt or Super it is empty."""
    modifiers = event.modifiers()
    if modifiers & (Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier):
        return ""
    name = QKeySequence(event.key()).toString().lower()
    # Some layouts need Shift for a digit. With a letter it is a terminal's shortcut, such as Ctrl+Shift+T.
    if modifiers & Qt.KeyboardModifier.ShiftModifier and not name.isdigit():
        name = f"shift+{name}"
    return f"ctrl+{name}" if modifiers & Qt.KeyboardModifier.ControlModifier else name


def wrap_mode(text: str) -> QTextOption.WrapMode:
    modes = QTextOption.WrapMode
    return modes.WrapAnywhere if has_long_word(text) else modes.WrapAtWordBoundaryOrAnywhere


def wrap(text: str, face: QFont, width: int) -> str:
    """Breaks lines to fit the width. Unlike a QLabel, it breaks inside a word if necessary."""
    if not text:  # most labels of a card start empty
        return ""
    option = QTextOption()
    option.setWrapMode(wrap_mode(text))
    lines = []
    for paragraph in text.split("\n"):
        layout = QTextLayout(paragraph, face)
        units = paragraph.encode("utf-16-le")  # Qt counts in UTF-16
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            lines.append(units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())].decode("utf-16-le"))
        layout.endLayout()
    return "\n".join(lines)


@lru_cache(maxsize=128)
def _measured(text: str, pixels: int, bold: bool, width: int) -> tuple[str, QSize]:
    """A button's wrapped text and its size. Most labels are the same on every card."""
    wrapped = wrap(text, font(pixels, bold=bold), width)
    return wrapped, QFontMetrics(font(pixels, bold=bold)).size(0, wrapped)


@cache
def _key_cap_width(keys: str) -> int:
    return QFontMetrics(font(10, bold=True)).horizontalAdvance(keys) + 8 if keys else 0


@cache
def _text_palette(colour: str) -> QPalette:
    """A label takes its colour from one of these roles, depending on the widget behind it."""
    palette = QPalette()
    for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
        palette.setColor(role, QColor(colour))
    return palette


class Text(QLabel):
    def __init__(self, text: str, face: QFont, colour: str, width: int = CARD_WIDTH, style: str = "") -> None:
        super().__init__()
        self._width = width
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(face)
        self.setPalette(_text_palette(colour))  # much quicker than a style sheet
        if style:
            self.setStyleSheet(f"color: {colour}; {style}")
        if text:
            self.show_text(text)

    def set_width(self, width: int) -> None:
        """Sets where the next text wraps."""
        self._width = width

    def show_text(self, text: str) -> None:
        self.setText(wrap(text, self.font(), self._width))
        self.setAccessibleName(text)


class RoundedBox(QWidget):
    """A coloured background for the widgets in its layout."""

    def __init__(self, colour: str, radius: int) -> None:
        super().__init__()
        self._colour, self._radius = colour, radius

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._colour))
            painter.drawRoundedRect(self.rect(), self._radius, self._radius)


def elided(text: str, face: QFont, width: int) -> str:
    return QFontMetrics(face).elidedText(text, Qt.TextElideMode.ElideRight, width - 2)


def row(*widgets: QWidget, packed: bool = False, gap: int = GAP) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(gap)
    for widget in widgets:
        layout.addWidget(widget, 0 if packed else 1)
    if packed:
        layout.addStretch()
    return layout


def rows_of(chips: Iterable[QWidget], width: int) -> list[QHBoxLayout]:
    """Puts as many chips in each row as fit."""
    rows: list[list[QWidget]] = []
    room = 0
    for chip in chips:
        if (needed := chip.sizeHint().width() + 4) > room:
            rows.append([])
            room = width
        rows[-1].append(chip)
        room -= needed
    return [row(*each, packed=True, gap=4) for each in rows]


class Kind(Enum):
    PRIMARY = auto()
    PLAIN = auto()
    DANGER = auto()  # approves a risky request
    PLAIN_SMALL = auto()
    QUIET = auto()
    WARNING = auto()
    CHIP = auto()  # one of a few, in a row
    RADIO = auto()
    CHECK = auto()


class Button(QAbstractButton):
    """A label with optional small print. Space presses it and Enter does not.

    It shows its `keys` only while its window has the keyboard: at any other time they would go to a terminal.
    """

    double_clicked = Signal()

    def __init__(
        self,
        label: str,
        kind: Kind,
        theme: Theme,
        colour: str,
        small_print: str = "",
        width: int = CARD_WIDTH,
        *,
        keys: str = "",
    ) -> None:
        super().__init__()
        self._kind, self._theme, self._colour = kind, theme, colour
        self._is_dimmed, self._accepts_presses = False, True
        self.keys, self._shows_keys = keys, True
        self.needs_ctrl = False  # for a button that answers, so that no typed text can press it
        is_option = kind in (Kind.RADIO, Kind.CHECK)
        is_small = kind in (Kind.PLAIN_SMALL, Kind.QUIET, Kind.WARNING, Kind.CHIP)
        if is_option:
            self._left = 34
        else:
            self._left = 9 if is_small else 12
        self._right = 9 if is_small else 12
        if is_small:
            self._padding = 5
        else:
            self._padding = 6 if small_print or is_option else 10
        self._flags = Qt.AlignmentFlag.AlignLeft if is_option or small_print else Qt.AlignmentFlag.AlignHCenter
        self._pixels, self._is_bold = (12, False) if is_small else (13, True)
        self._face = font(self._pixels, bold=self._is_bold)
        self._cap_width = _key_cap_width(keys)
        self._cap_room = self._cap_width + KEY_CAP_GAP if keys else 0
        self._room = width - self._left - self._right - self._cap_room
        self._small_print, small_size = _measured(small_print, 12, False, self._room)
        self._small_print_height = small_size.height() + 1 if self._small_print else 0
        self._label, self._label_size = _measured(label, self._pixels, self._is_bold, self._room)
        self.setAccessibleName(label)  # not setText, where & would make a shortcut
        if small_print:
            self.setAccessibleDescription(small_print)
        if is_option or kind is Kind.CHIP:
            self.setCheckable(True)
        if keys:  # overriding `event` for this would run Python for each of the button's events
            QGuiApplication.instance().focusWindowChanged.connect(self._update_key_cap)  # type: ignore[union-attr]
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)

    def set_label(self, label: str) -> None:
        self.setAccessibleName(label)
        measured = _measured(label, self._pixels, self._is_bold, self._room)
        if measured != (self._label, self._label_size):
            self._label, self._label_size = measured
            self.updateGeometry()
            self.update()

    def set_colour(self, colour: str) -> None:
        self._colour = colour
        self.update()

    def set_dimmed(self, dimmed: bool) -> None:
        """Dims a button that cannot yet do what its label says."""
        self._is_dimmed = dimmed
        self.update()

    def show_keys(self, shown: bool) -> None:
        self._shows_keys = shown
        self.update()

    def show_accepts_presses(self, accepts: bool) -> None:
        """Changes only the button's look. The balloon does the ignoring of presses."""
        self._accepts_presses = accepts
        self.update()

    def _update_key_cap(self) -> None:
        self.update()

    def sizeHint(self) -> QSize:
        around = QSize(self._left + self._right + self._cap_room, self._small_print_height + 2 * self._padding)
        return self._label_size + around

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._kind in (Kind.PRIMARY, Kind.PLAIN, Kind.DANGER):
            self.double_clicked.emit()  # it is no press: the first click may have been on the card before this one
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        has_ctrl = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if self.needs_ctrl and not (has_ctrl and not event.isAutoRepeat()):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        theme = self._theme
        lit = self.underMouse() or self.isDown()
        fill, ink = QColor(theme.hover if lit else theme.button), theme.ink
        if self._kind is Kind.PRIMARY or (self._kind is Kind.CHIP and self.isChecked()):
            fill, ink = QColor(self._colour).lighter(110 if lit else 100), ON_SESSION_COLOUR
        elif self._kind is Kind.WARNING:
            fill, ink = QColor(theme.warning_paper), theme.warning
        elif self._kind is Kind.DANGER:
            fill, ink = QColor(theme.removed_paper if lit else theme.paper), theme.danger
        elif self._kind is Kind.QUIET and not lit:
            fill, ink = QColor(theme.paper), theme.faint
        edge: QColor | str = fill
        if self.hasFocus():
            edge = theme.ink
        elif self.isChecked():
            edge = self._colour
        elif self._kind is Kind.DANGER:
            edge = theme.danger

        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(DIMMED_OPACITY if self._is_dimmed or not self._accepts_presses else 1)
        painter.setPen(QPen(QColor(edge), 2))
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), CONTROL_RADIUS - 1, CONTROL_RADIUS - 1)
        top = self._padding + 1 if self.isDown() else self._padding
        box = self.rect().adjusted(self._left, top, -self._right, 0)
        if self._kind in (Kind.RADIO, Kind.CHECK):
            self._paint_mark(painter, QRect(12, box.top() + 1, 14, 14))
        if self.keys and self._shows_keys and self.isActiveWindow():
            self._paint_key_cap(painter, box, ink)
            box.setRight(box.right() - self._cap_room)
        self._paint_text(painter, box, self._label, self._face, ink)
        if self._small_print:
            box.setTop(box.top() + self._label_size.height() + 1)
            self._paint_text(painter, box, self._small_print, font(12), theme.faint)

    def _paint_text(self, painter: QPainter, box: QRect, text: str, face: QFont, ink: str) -> None:
        painter.setFont(face)
        painter.setPen(QColor(ink))
        painter.drawText(box, self._flags | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextForceLeftToRight, text)

    def _paint_key_cap(self, painter: QPainter, box: QRect, ink: str) -> None:
        """The cap follows a centred label, and stands at the right edge otherwise."""
        label = self._label_size
        is_centred = self._flags == Qt.AlignmentFlag.AlignHCenter
        right = box.center().x() + (label.width() + self._cap_room) // 2 if is_centred else box.right()
        top = box.top() + (QFontMetrics(self._face).height() - 14) / 2
        cap = QRectF(right - self._cap_width + 0.5, top - 0.5, self._cap_width, 15)
        edge = QColor(ink)
        edge.setAlphaF(0.45)
        painter.setPen(QPen(edge, 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(cap, 4, 4)
        painter.setPen(QColor(ink))
        painter.setFont(font(10, bold=True))
        painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self.keys)

    def _paint_mark(self, painter: QPainter, box: QRect) -> None:
        radius = 7 if self._kind is Kind.RADIO else 4
        painter.setPen(QPen(QColor(self._colour if self.isChecked() else self._theme.faint), 1.5))
        painter.setBrush(QColor(self._colour if self.isChecked() else self._theme.paper))
        painter.drawRoundedRect(box, radius, radius)
        if self.isChecked():
            painter.setPen(QPen(QColor(ON_SESSION_COLOUR), 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawPolyline([QPointF(box.x() + x, box.y() + y) for x, y in ((4, 7.5), (6, 9.5), (10, 4.5))])


def raw_switch(theme: Theme, colour: str) -> Button:
    """Returns a chip that is checked while Markdown is shown as source text."""
    button = Button(labels.RAW, Kind.CHIP, theme, colour)
    button.setAccessibleDescription("Show the text as it was written, without formatting")
    return button
