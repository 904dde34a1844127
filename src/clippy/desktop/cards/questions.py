"""A question card's options. Picking one sends nothing."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QScrollArea, QVBoxLayout, QWidget

from clippy.describe.offers import Draft
from clippy.describe.text import prose
from clippy.desktop.cards.body import SCROLL_BAR, Body
from clippy.desktop.cards.widgets import Button, Kind, Text
from clippy.desktop.theme import CARD_WIDTH, GAP, Theme, font
from clippy.model.cards import Question

WIDTH = CARD_WIDTH - SCROLL_BAR


def questions_body(
    questions: tuple[Question, ...], draft: Draft, theme: Theme, colour: str, on_edit: Callable[[], None]
) -> Body:
    options = QWidget()
    options.setObjectName("options")
    layout = QVBoxLayout(options)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)

    def add(index: int, question: Question) -> None:
        def show_draft() -> None:
            for number, button in enumerate(buttons):
                button.setChecked(number in draft.picked.get(index, ()))
            if other.text() != (words := draft.other.get(index, "")):
                other.setText(words)

        def pick(number: int) -> None:
            draft.pick(index, question, number)
            show_draft()
            on_edit()

        def write(words: str) -> None:
            draft.write_other(index, question, words)
            show_draft()
            on_edit()

        if index:
            layout.addSpacing(GAP)
        heading = prose(question.text) + "  (one or more)" * question.multiple
        layout.addWidget(Text(heading, font(13, bold=True), theme.ink, WIDTH))
        kind = Kind.CHECK if question.multiple else Kind.RADIO
        buttons = [Button(prose(o.label), kind, theme, colour, prose(o.description), WIDTH) for o in question.options]
        for number, button in enumerate(buttons):
            button.clicked.connect(lambda _=False, number=number: pick(number))
            layout.addWidget(button)
        other = QLineEdit(placeholderText="Other: your own answer")
        other.setAccessibleName(f"Other answer to {prose(question.text)}")
        other.setFont(font())
        other.setFixedHeight(30)
        other.textEdited.connect(write)
        layout.addWidget(other)
        show_draft()

    for index, question in enumerate(questions):
        add(index, question)
    view = QScrollArea(widgetResizable=True)
    view.setAccessibleName("Questions")
    view.setWidget(options)
    return Body(view, options.sizeHint().height(), theme)
