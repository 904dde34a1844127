"""The fields of an MCP server's form. Its address is only text: nothing here opens it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from clippy.describe.card_content import EXTRA_LABEL
from clippy.describe.card_layout import address_remarks, spelled_address
from clippy.describe.forms import sent_value
from clippy.describe.text import one_line, prose
from clippy.desktop.cards.body import Body, widgets_body
from clippy.desktop.cards.option_keys import OptionGroup, OptionKeys, digit_for
from clippy.desktop.cards.questions import MAX_CHARS, MAX_CONTROLS, WIDTH, Verbatim, line_box
from clippy.desktop.cards.widgets import Button, Kind, Text, row
from clippy.desktop.platform import current_platform
from clippy.desktop.theme import GAP, Theme, font
from clippy.model.cards import DetailBlock, Questions
from clippy.model.drafts import Draft
from clippy.model.forms import Form, FormField


def form_fits_in_a_card(form: Form, card: Questions) -> bool:
    controls = sum(3 + len(field.choices) for field in form.fields)
    return controls <= MAX_CONTROLS and len(card.detail) + len(card.extra) <= MAX_CHARS


def form_body(
    form: Form,
    extra: str,
    draft: Draft,
    theme: Theme,
    colour: str,
    on_edit: Callable[[], None],
    option_keys: OptionKeys,
) -> Body:
    content = QWidget()
    layout = QVBoxLayout(content)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)

    def add_box(field: FormField, heading: Text) -> None:
        box = line_box(prose(field.label), "your answer")
        box.setText("".join(draft.value_of(field)))
        box.textEdited.connect(partial(draft.fill, field))
        box.textEdited.connect(lambda _: on_edit())
        layout.addWidget(box)
        option_keys.add(OptionGroup(heading, (), box))

    def add_options(field: FormField, heading: Text) -> None:
        def show_value() -> None:
            for option, button in zip(field.choices, buttons, strict=True):
                button.setChecked(option.value in draft.value_of(field))

        def pick(value: str) -> None:
            if not (field.required and field.type != "choices" and value in draft.value_of(field)):
                draft.toggle(field, value)
            show_value()
            on_edit()

        kind = Kind.CHECK if field.type == "choices" else Kind.RADIO
        buttons = []
        for number, option in enumerate(field.choices):
            value = sent_value(field, option)
            buttons.append(Button(prose(option.label), kind, theme, colour, value, WIDTH, keys=digit_for(number)))
            buttons[-1].clicked.connect(lambda _=False, option=option: pick(option.value))
        for line in [buttons] if field.type == "boolean" else ([button] for button in buttons):
            layout.addLayout(row(*line, gap=4))
        show_value()
        option_keys.add(OptionGroup(heading, buttons, multiple=field.type == "choices"))

    if form.message.strip():
        layout.addWidget(Text(prose(form.message), font(), theme.ink, WIDTH))
    if form.url:
        layout.addWidget(Verbatim(DetailBlock(spelled_address(form.url)), "The address", theme))
        for remark in address_remarks(form.url):
            layout.addWidget(Text(remark, font(12), theme.ink, WIDTH))
        copy = Button("Copy the address", Kind.PLAIN_SMALL, theme, colour)
        copy.clicked.connect(lambda: current_platform().copy_text(form.url))
        copy.clicked.connect(lambda: copy.set_label("Copied"))
        layout.addLayout(row(copy, packed=True))
    for field in form.fields:
        layout.addSpacing(GAP // 2)
        name = one_line(field.label, 400)
        heading = Text(f"{name} (required)" if field.required else name, font(13, bold=True), theme.ink, WIDTH)
        heading.setAccessibleName("")  # the box has the field's name
        layout.addWidget(heading)
        if small_print := "\n".join(filter(None, (prose(field.description), field.rule and f"Takes {field.rule}."))):
            layout.addWidget(Text(small_print, font(12), theme.faint, WIDTH))
        (add_options if field.choices else add_box)(field, heading)
    if extra:
        layout.addWidget(Verbatim(DetailBlock(extra, "json", EXTRA_LABEL), "Also in this request", theme))
    return widgets_body(content, "Form", theme)
