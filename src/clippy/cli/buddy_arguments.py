"""The subcommands and flags of `clippy buddies`."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

# Spelled out, since importing the model would slow every command.
POSES = ("idle", "think", "excited", "stress", "walk", "point", "sleep", "cheer", "wave")
FACINGS = ("left", "right", "center")


def add_buddy_commands(buddies: ArgumentParser, text: Callable[[str], str]) -> None:
    actions = buddies.add_subparsers(metavar="ACTION", required=True)

    def action(name: str, function: str, summary: str) -> ArgumentParser:
        made = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        made.set_defaults(run=f"buddies:{function}")
        return made

    listing = action("list", "list_cast", "list the cast, packs included")
    search = action("search", "search", "search the OpenPets catalog")
    search.add_argument("name", nargs="+", type=text, metavar="NAME")
    search.add_argument("--page", type=_page, default=1, metavar="N", help="of the results")
    for each in (listing, search):
        each.add_argument("--json", action="store_true", help="print JSON")

    add = action("add", "add", "install a pack")
    add.add_argument("source", type=text, metavar="SOURCE", help="a folder, a zip, a pet's id, its page or a zip link")
    add.add_argument("--grid", type=_grid, metavar="COLUMNSxROWS", help="for a sheet that is neither 8x9 nor 8x11")
    add.add_argument("--facing", type=str.lower, choices=FACINGS, help="which way the art looks")
    for pose in POSES:
        add.add_argument(f"--{pose}", type=_row, metavar="ROW:FRAMES[:FACING]", help=f"the row for {pose}, from 0")

    action("remove", "remove", "delete a pack").add_argument("pack_id", type=text, metavar="ID")


def _page(value: str) -> int:
    if not re.fullmatch(r"\s*[1-9][0-9]{0,5}\s*", value):
        raise ArgumentTypeError("give a page from 1")
    return int(value)


def _grid(value: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"0*([1-9][0-9]{0,3})[x×]0*([1-9][0-9]{0,3})", value.lower().replace(" ", ""))):
        raise ArgumentTypeError("give columns and rows, such as 8x9")
    return int(match[1]), int(match[2])


def _row(value: str) -> tuple[int, int, str]:
    pattern = rf"([0-9]{{1,4}}):0*([1-9][0-9]{{0,3}})(?::({'|'.join(FACINGS)}))?"
    if not (match := re.fullmatch(pattern, value.lower().replace(" ", ""))):
        raise ArgumentTypeError("give a row from 0 and its frames, such as 1:8 or 1:8:left")
    return int(match[1]), int(match[2]), match[3] or ""
