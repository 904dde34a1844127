"""The card for a form, with the whole form as text for the views that draw no fields."""

from collections.abc import Iterator

from clippy.describe.text import exact_line, one_line
from clippy.model.cards import Questions
from clippy.model.forms import Form, FormField, FormOption

SERVER_CHARS = 60
_KINDS = {"text": "text", "boolean": "yes or no", "choice": "one of the options"}


def form_card(form: Form, extra: str = "") -> Questions:
    """`extra` is the JSON of the parts of the request that `form` does not express."""
    lines = [form.message, form.url, *(line for field in form.fields for line in _field_lines(field)), extra]
    return Questions(_title(form), "\n".join(filter(None, lines)), (), extra, form)


def sent_value(field: FormField, option: FormOption) -> str:
    """The server gets an option's value, which need not say what its label does. Empty if the two are the same."""
    return "" if field.type == "boolean" or option.value == option.label else exact_line(option.value)


def _title(form: Form) -> str:
    server = one_line(form.server, SERVER_CHARS) or "An MCP server"
    if form.problem:
        return f"{server} sent a form that cannot be shown: {form.problem}"
    if form.url:
        return f"{server} asks you to open an address"
    return f"{server} asks you to {'fill in a form' if form.fields else 'confirm'}"


def _field_lines(field: FormField) -> Iterator[str]:
    notes = ["required" if field.required else "optional", _KINDS.get(field.type, ""), field.rule]
    if field.default:
        notes.append(f"default {', '.join(field.default)}")
    yield exact_line(f"{_named(field.name, field.label)}: {', '.join(filter(None, notes))}")
    yield from (f"    {line}" for line in field.description.splitlines())
    yield from (f"  - {exact_line(_named(option.value, option.label))}" for option in field.options)


def _named(name: str, label: str) -> str:
    return name if label == name else f"{name} ({label})"
