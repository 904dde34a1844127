"""For an agent that works out each file's new content before it asks, and writes exactly that afterwards."""

from collections.abc import Sequence

from msgspec.structs import replace

from clippy.describe.proposals import checksum_of
from clippy.model.actions import Outcome, Proposal, Reported, Steps


def proposal_of(outcomes: Sequence[Outcome], folder: str) -> Proposal:
    """It reads the disk. The agent overwrites any later change to these files, which the card must show."""
    steps = tuple(
        replace(each, checksum=checksum_of(each.path, folder)) if isinstance(each, Reported) else each
        for each in outcomes
    )
    return Proposal(Steps(steps), folder, folder)
