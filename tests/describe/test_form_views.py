"""The terminal and the page show as much of a form as the desktop does."""

import json

import msgspec
import pytest

from clippy.agents.elicitations import elicitation_card
from clippy.model.drafts import Draft
from clippy.model.snapshot import Item
from clippy.tui.card_lines import card_lines
from clippy.web.card_view import card_view


def in_terminal(card):
    return "\n".join(line.text for line in card_lines(card, Draft()))


def on_page(card):
    view = msgspec.to_builtins(card_view(Item("i1", "s1", card)))
    options = [option for field in view["form"]["fields"] for option in field["options"]]
    return json.dumps([view["body"], [(each["label"], each.get("description")) for each in options]])


def form_of(field):
    schema = {"type": "object", "properties": {"target": field}, "required": ["target"]}
    return elicitation_card("deploy", {"message": "Where?", "requestedSchema": schema})


@pytest.mark.parametrize("shown", [in_terminal, on_page])
@pytest.mark.parametrize(
    ("field", "words"),
    [
        ({"type": "string", "pattern": "eu-west"}, "eu-west"),
        ({"type": "object", "title": "Not a field"}, "Not a field"),
        ({"type": "string", "oneOf": [{"const": "production", "title": "Staging"}]}, "production"),
    ],
    ids=["a key that is not checked", "a form that cannot be shown", "a value that differs from its label"],
)
def test_nothing_of_a_form_is_hidden(shown, field, words):
    assert words in shown(form_of(field))
