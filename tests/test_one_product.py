"""The desktop, the terminal, the phone page and the manual use the same labels and keys."""

import ast
import re
from pathlib import Path

import pytest

import clippy
from clippy.describe import keys, labels
from clippy.describe.card_actions import Draft, offers
from clippy.model import ClippyError
from clippy.model.answers import HandBack
from clippy.model.cards import Approval, Plan, Question, Questions
from clippy.model.forms import Form
from clippy.web.server import labels_module

SOURCE = Path(clippy.__file__).parent
DOCS = Path(__file__).parents[1] / "docs"
LABELS = {name: text for name, text in vars(labels).items() if name.isupper() and isinstance(text, str)}
SHORTCUTS = {name: key for name, key in vars(keys).items() if isinstance(key, keys.Shortcut)}
DESKTOP = [*SOURCE.glob("desktop/**/*.py"), *SOURCE.glob("features/*/desktop/*.py")]
TERMINAL = [*SOURCE.glob("tui/*.py"), *SOURCE.glob("features/board/terminal*.py"), SOURCE / "features/drive/tui.py"]
PAGE = list(SOURCE.glob("web/page/*.js"))
FORMER_NAMES = re.compile(
    r"Ask me in terminal|Move to terminal|[Aa]ttach (in|a) [Tt]erminal|Open (its )?window|\bStats\b|\ballowance\b|↗"
)


def strings_in(path):
    """A file's string literals, without its docstrings."""
    if path.suffix == ".js":
        return {text for _, text in re.findall(r"""(["`])(.*?)\1""", path.read_text())}
    nodes = list(ast.walk(ast.parse(path.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return {node.value for node in constants if isinstance(node.value, str)}


@pytest.mark.parametrize("view", [DESKTOP, TERMINAL, PAGE], ids=["desktop", "terminal", "page"])
def test_a_view_has_no_copy_of_a_shared_label_and_no_former_name(view):
    found = [(path.name, text) for path in view for text in strings_in(path)]
    assert found
    assert [(name, text) for name, text in found if text in LABELS.values() or FORMER_NAMES.search(text)] == []


def test_the_page_is_served_every_label_that_it_uses():
    used = {name for path in PAGE for name in re.findall(r"\blabels\.([A-Z_]+)", path.read_text())}
    assert set() < used <= set(re.findall(r"export const (\w+)", labels_module()))
    assert f'data-tab="usage">{labels.USAGE}<' in (SOURCE / "web/page/index.html").read_text()


@pytest.mark.parametrize("view", [DESKTOP, TERMINAL], ids=["desktop", "terminal"])
def test_a_view_takes_every_shared_key_from_the_one_table(view):
    code = "".join(path.read_text() for path in view)
    assert [name for name in SHORTCUTS if not re.search(rf"\b{name}\.(letter|on_desktop|in_terminal)", code)] == []


def test_no_two_actions_have_one_key():
    assert len({key.label for key in SHORTCUTS.values()}) == len(SHORTCUTS)


def test_the_manual_lists_every_shared_key_and_uses_no_former_name():
    table = (DOCS / "reference/keys.md").read_text()
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE)).replace("`", " ").split()
    assert [key.label for key in SHORTCUTS.values() if key.label not in first_cells] == []
    pages = [page for page in DOCS.rglob("*.md") if page.name != "upgrade.md"]  # that page says what was renamed
    assert [(page.name, found[0]) for page in pages if (found := FORMER_NAMES.search(page.read_text()))] == []


@pytest.mark.parametrize(
    "card",
    [
        Approval("Run?", ()),
        Approval("Run?", (), can_allow=False),
        Plan("Plan", "Do it"),
        Questions("Questions", "", (Question("Which?", ()),)),
        Questions("Form", "", (), form=Form("deploy", "How?")),
    ],
)
def test_every_request_is_handed_back_by_the_same_button(card):
    def hands_back(action):
        try:
            return action.answer(Draft()) == HandBack()
        except ClippyError:  # it needs a note or a choice
            return False

    assert [(each.label, each.letter) for each in offers(card) if hands_back(each)] == [("Answer in terminal", "t")]
