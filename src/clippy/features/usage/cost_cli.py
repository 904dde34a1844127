"""`clippy cost`: shows what the tokens would cost. Like `clippy usage`, it works without the daemon."""

import os
from argparse import ArgumentParser
from json import dumps

from clippy.describe.cost import LIST_PRICE, cost_lines, left_out
from clippy.features.usage.cli import progress_line, warn_of_unreadable
from clippy.model.usage import Cost
from clippy.store.paths import Paths
from clippy.store.settings import load_settings
from clippy.tui.argument_types import add_json_flag
from clippy.tui.output import DIM, styled, warn
from clippy.tui.since import WHEN, start_time


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=cost)
    groupings = ("day", "project", "session", "model")
    parser.add_argument("--by", choices=groupings, default="day", help="what each row adds up (default: day)")
    parser.add_argument(
        "--since",
        type=start_time,
        default="7d",
        metavar="WHEN",
        help=f"{WHEN} (default: 7d)",
    )
    add_json_flag(parser)


def cost(by: str, since: float, json: bool) -> None:
    from clippy.features.usage.costs import Charge, Pricer, total, totals_by
    from clippy.features.usage.index import Index
    from clippy.features.usage.refresh import read_index

    paths = Paths.find()
    settings, problems = load_settings(paths.settings, os.environ)
    for problem in problems:
        warn(problem)

    def read(index: Index, _: object, now: float) -> tuple[list[Charge], int]:
        return Pricer(index, settings.prices, now).charges(since), index.unreadable_rows()

    with progress_line() as on_progress:
        charges, unreadable = read_index(paths, read, on_progress, since=since)
    rows, whole = totals_by(by, charges), total("Total", charges)
    if json:
        print(dumps([_json_row(row) for row in rows]))
    elif not rows:
        print("Nothing spent in that time.")
    else:
        projects = {charge.session: charge.project for charge in charges} if by == "session" else {}
        print("\n".join(cost_lines(by.capitalize(), rows, whole, projects)), end="\n\n")
        if whole.unpriced:
            print(f"{left_out(whole)} Add one under [prices] in {paths.settings}.")
        print(styled(LIST_PRICE, DIM))
    warn_of_unreadable(unreadable)


def _json_row(row: Cost) -> dict[str, object]:
    shown: dict[str, object] = {"key": row.key, "tokens": row.tokens, "usd": row.usd}
    if row.unpriced and row.known_usd:
        shown |= {"known_usd": row.known_usd, "unpriced": row.unpriced}
    return shown
