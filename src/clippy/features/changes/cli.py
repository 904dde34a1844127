"""`clippy changes`: prints what a session has changed in its files."""

from argparse import ArgumentParser
from json import dumps

from clippy.client.calls import Client
from clippy.client.sessions import session_named
from clippy.describe.card_content import diff_lines
from clippy.describe.changes import change_blocks, change_notes, summary_line
from clippy.describe.text import exact_line
from clippy.model.changes import ChangesQuery
from clippy.routes.changes import CHANGES
from clippy.store.paths import Paths
from clippy.tui.argument_types import SESSION_HELP, add_json_flag, nonempty_text
from clippy.tui.output import BOLD, DIFF_STYLES, YELLOW, styled, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=changes)
    parser.add_argument("session", type=nonempty_text, metavar="SESSION", help=SESSION_HELP)
    parser.add_argument(
        "--all", dest="whole_session", action="store_true", help="the whole session, not only its latest turn"
    )
    add_json_flag(parser)


def changes(session: str, whole_session: bool, json: bool) -> None:
    client = Client(Paths.find())
    query = ChangesQuery(session_named(client, session, ended=True).id, whole_session=whole_session, sources=False)
    found = client.call(CHANGES, query)
    if json:
        for note in change_notes(found):
            warn(note)
        for file in found.files:
            if file.remark and file.diff.count("\n") <= 2:  # the JSON does not say why it has no lines
                warn(exact_line(f"{file.path}: {file.remark}"))
        keys = ("path", "added", "removed", "diff")
        print(dumps([{key: getattr(file, key) for key in keys} for file in found.files]))
        return
    print(styled(summary_line(found.summary), BOLD))
    for note in change_notes(found):
        print(styled(note, YELLOW))
    for block in change_blocks(found):
        print(f"\n{styled(exact_line(block.label), BOLD)}")
        for line in diff_lines(block):
            print(styled(line, DIFF_STYLES.get(line[:1], "")))
