"""What a review says about its turn, and a session's changes in the form that the readers show."""

from msgspec.structs import replace

from clippy.describe.changes import change_blocks, change_notes, failed_command_lines, summary_line
from clippy.describe.highlight import MAX_SHOWN_CHARS
from clippy.model.cards import Approval, Card, DetailBlock, Review
from clippy.model.changes import Changes

DIFF_CHARS = MAX_SHOWN_CHARS * 3 // 4  # the rest is for the notes and the files' names


def is_same_card(before: Card | None, after: Card) -> bool:
    """A review whose figures have arrived is still the same card."""
    if isinstance(before, Review) and isinstance(after, Review):
        return replace(before, changes=after.changes, failed_commands=after.failed_commands) == after
    return before == after


def changes_card(changes: Changes, review: Review | None = None) -> Approval:
    """A card for a reader only: it is in no inbox, and cannot be answered."""
    shown, room = [], DIFF_CHARS
    for block in change_blocks(changes):
        if (size := len(block.text) + len(block.label)) <= room:
            shown.append(block)
            room -= size
    notes = [*change_notes(changes), *(failed_command_lines(review) if review else ())]
    if left_out := len(changes.files) - len(shown):
        notes.append(f"{left_out:,} of the files did not fit here: `clippy changes` prints them.")
    title = summary_line(changes.summary)
    if notes or not shown:
        shown.insert(0, DetailBlock("\n".join([title, *notes])[: MAX_SHOWN_CHARS // 8]))
    return Approval(title, tuple(shown), can_allow=False)
