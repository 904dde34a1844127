"""Builds a card from a `Proposal`, and builds it again when its files change. Both read the disk."""

import zlib
from contextlib import suppress
from pathlib import PurePath

from msgspec.structs import replace

from clippy.describe.cards import TITLE_CHARS, approval, plan
from clippy.describe.diff_view_files import in_project, without_sources
from clippy.describe.diffs import destination, labelled
from clippy.describe.edit_rules import text_after
from clippy.describe.file_reader import THIS_DISK, FileReader, Unreadable, read_text
from clippy.describe.text import one_line
from clippy.describe.unified import diff_header, unified
from clippy.model.actions import (
    Action,
    Deleted,
    FilePatch,
    Outcome,
    Patch,
    PlanFile,
    Proposal,
    Reported,
    Steps,
    Write,
    Written,
)
from clippy.model.cards import Approval, DetailBlock, Plan, RequestCard

CHANGED = "Its file changed on disk, so this card is new."
UNKNOWN_BYTES = (
    "Clippy cannot tell exactly what this edit writes. It shows the agent's own diff, and the result may differ."
)
OUTDATED_DIFF = "the file has changed since, and that change may be lost"


def approval_for(proposal: Proposal, disk: FileReader = THIS_DISK) -> Approval:
    action = proposal.action
    assert not isinstance(action, PlanFile)
    steps = action.steps if isinstance(action, Steps) else (action,)
    cards = [_card_of(step, proposal.folder, proposal.project, disk) for step in steps]
    blocks = [*proposal.above, *(block for card in cards for block in card.evidence), *proposal.below]
    risks = [*(risk for card in cards for risk in card.risks), *proposal.risks]
    return replace(
        cards[0],
        title=cards[0].title if len(cards) == 1 else f"Change {len(cards)} files?",
        evidence=in_project(blocks, proposal.project, disk),
        reason=" · ".join(dict.fromkeys(card.reason for card in cards if card.reason)),
        risks=tuple(dict.fromkeys(risks)),
        can_allow=all(card.can_allow for card in cards),
    )


def remade(card: RequestCard, proposal: Proposal, disk: FileReader = THIS_DISK) -> RequestCard | None:
    """Rebuilds `card` from the files as they are now, with a title that says so. Returns None if nothing changed."""
    match card, proposal.action:
        case Plan(), PlanFile(path, _, options):
            text = ""
            with suppress(Unreadable):
                text = read_text(disk, proposal.folder or "", path) or ""
            if (now := plan(text, options)).detail != card.detail:
                # A note would be added to the text that the agent sent, which is no longer the plan.
                return replace(card, title=f"{CHANGED} {now.title}", detail=now.detail, takes_note=False)
        case Approval(), action if not isinstance(action, PlanFile):
            made = approval_for(proposal, disk)
            # A change to lines that the diff does not show leaves the request as it was.
            if (without_sources(made.evidence), made.risks) != (without_sources(card.evidence), card.risks):
                if made.can_allow != card.can_allow:
                    card = replace(card, can_allow=made.can_allow, reason=made.reason)
                return replace(card, title=f"{CHANGED} {made.title}", evidence=made.evidence, risks=made.risks)
    return None


def checksum_of(path: str, folder: str, disk: FileReader = THIS_DISK) -> int | None:
    """None if the file is missing or cannot be read."""
    with suppress(Unreadable):
        if (content := disk.read(destination(path, folder, disk).path)) is not None:
            return zlib.crc32(content)
    return None


def _card_of(step: Action | Outcome, folder: str | None, project: str, disk: FileReader) -> Approval:
    match step:
        case Deleted(path):
            return approval(Patch((FilePatch("delete", path),)), folder, project, disk)
        case Written() | Reported():
            return _write_card(step, folder or project, project, disk)
    return approval(step, folder, project, disk)


def _write_card(outcome: Written | Reported, folder: str, project: str, disk: FileReader) -> Approval:
    write = Write(outcome.path, outcome.content if isinstance(outcome, Written) else "")
    card, file = approval(write, folder, project, disk), destination(outcome.path, folder, disk)
    if disk.has(file.path):
        card = replace(card, title=one_line(f"Edit {PurePath(outcome.path).name}?", TITLE_CHARS))
    if isinstance(outcome, Reported):
        start = 0 if outcome.diff.startswith("@@") else outcome.diff.find("\n@@") + 1
        hunks = outcome.diff[start:].removesuffix("\n")
        outdated = "" if checksum_of(outcome.path, folder, disk) == outcome.checksum else OUTDATED_DIFF
        label = labelled(outcome.path, [file.remark, "as the agent reports it", outdated, outcome.caveat])
        block = DetailBlock(diff_header(file.name, file.name) + hunks, "diff", label, path=card.evidence[0].path)
        return replace(card, evidence=(block,), reason=UNKNOWN_BYTES)
    with suppress(Unreadable):
        before = read_text(disk, folder, file.path)
        if text_after(write, before) != write.content:  # it drops a byte-order mark, which a `Write` would keep
            diff, label = unified(before, write.content, file.name), labelled(outcome.path, [file.remark])
            return replace(card, evidence=(replace(card.evidence[0], text=diff, label=label),))
    return card
