"""Evidence and Markdown as a tree of elements. An agent's words are only its leaves: no HTML is made or read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode

from clippy.describe.code import MARKED_CHARS, tinted
from clippy.describe.markdown import RENDERED_CHARS, loses_nothing, renderer
from clippy.describe.text import SPELLED, exact_line, prose, visible
from clippy.model import Frozen
from clippy.model.cards import Evidence

SEPARATE_LINES = 3000  # past this, lines share an element, which keeps a phone quick but loses the hanging indent
DEEPEST = 40
DIFF_KINDS = {"+": "added", "-": "removed", "@": "faint", "\\": "faint"}
HEADINGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h4", "h5": "h4", "h6": "h4"}  # under the card's own title


class Element(Frozen, frozen=True, array_like=True):
    tag: str
    kind: str = ""  # its class; on a numbered list, the first number
    children: Sequence["Node"] = ()


Node = Element | str


def code_nodes(evidence: Sequence[Evidence]) -> list[Node]:
    separate = sum(piece.text.count("\n") + 1 for piece in evidence) <= SEPARATE_LINES
    nodes: list[Node] = []
    for piece in evidence:
        if piece.label:
            nodes.append(Element("h3", "label", _marked(exact_line(piece.label))))
        nodes.append(Element("div", "code", list(_lines(piece, separate))))
    return nodes


def _lines(piece: Evidence, separate: bool) -> Iterator[Node]:
    is_diff = piece.syntax == "diff"
    lines = visible(piece.text).split("\n")[2 * is_diff :]  # the label stands in for the two lines that name the file
    for kind, run in groupby(lines, key=lambda line: DIFF_KINDS.get(line[:1], "") * is_diff):
        for text in run if separate else ["\n".join(run)]:
            spans = [Element("span", tint, _marked(part)) for tint, part in tinted(text, piece.syntax) if part]
            yield Element("div", f"line {kind}" if separate else kind, spans)


def _marked(text: str) -> list[Node]:
    plain, spelled = SPELLED.split(text, MARKED_CHARS), SPELLED.finditer(text)
    nodes: list[Node] = [plain[0]]
    for after, match in zip(plain[1:], spelled, strict=False):
        nodes += Element("mark", "", [match[0]]), after
    return nodes


def plain_nodes(text: str) -> list[Node]:
    return [Element("div", "plain", [prose(text)])]


def markdown_nodes(text: str) -> list[Node]:
    """Rendered, unless that would lose any of it."""
    if len(text) <= RENDERED_CHARS:
        source = prose(text)
        with suppress(RecursionError):
            tree = Element("div", "markdown", _children(SyntaxTreeNode(renderer().parse(source)), 0))
            if loses_nothing(_words(tree), source):
                return [tree]
    return plain_nodes(text)


def _children(parent: SyntaxTreeNode, depth: int) -> list[Node]:
    if depth > DEEPEST:
        raise RecursionError
    nodes: list[Node] = []
    for node in parent.children:
        if node.type == "text":
            nodes.append(node.content)
        elif node.type in ("fence", "code_block"):
            nodes.append(Element("pre", "", [node.content.removesuffix("\n")]))
        elif node.type == "code_inline":
            nodes.append(Element("code", "", [node.content]))
        elif node.type == "inline" or node.hidden:
            nodes += _children(node, depth + 1)
        else:
            first = str(node.attrs.get("start", ""))
            nodes.append(Element(HEADINGS.get(node.tag, node.tag), first, _children(node, depth + 1)))
    return nodes


def _words(node: Node) -> str:
    return node if isinstance(node, str) else "".join(map(_words, node.children))
