"""Every relative link in the manual leads to a file and a heading, and every command in it exists."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def as_html(page):
    return MarkdownIt().enable("table").render(page.read_text())


def relative_links(page):
    links = re.findall(r'<(?:a href|img src)="([^"]+)"', as_html(page))
    return [link for link in links if "://" not in link]


def target_file(page, link):
    path = link.partition("#")[0]
    return (page.parent / path).resolve() if path else page.resolve()


def anchors(page):
    """The ids that GitHub gives to the page's headings."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", as_html(page))
    return {re.sub(r"<[^>]+>|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_broken(page, link):
    target, anchor = target_file(page, link), link.partition("#")[2]
    if not target.exists():
        return True
    return anchor != "" and anchor not in anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert [link for link in relative_links(page) if is_broken(page, link)] == []


def test_every_page_and_picture_is_linked_from_another_page():
    linked = {target_file(page, link) for page in PAGES for link in relative_links(page) if not link.startswith("#")}
    files = [*(ROOT / "docs").rglob("*.md"), *(ROOT / "docs" / "images").iterdir()]
    assert [file.name for file in files if file.resolve() not in linked] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_and_flag_exists(page):
    contract = (ROOT / "tests/cli/contract.txt").read_text()
    known = set(re.findall(r"^clippy ([a-z]+)[ a-z]*(?:: (--[-a-z]+))?", contract, re.M))
    named = set()
    for command, arguments in re.findall(r"(?:`|^ *)clippy ([a-z]+)([^`#\n]*)", page.read_text(), re.M):
        flags = [] if command == "run" else re.findall(r"--[-a-z]+", arguments)  # those of `run` are the agent's
        named |= {(command, flag) for flag in ("", *flags)}
    assert named - known == set()
