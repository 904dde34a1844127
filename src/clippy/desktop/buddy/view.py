"""Everything that determines how one buddy is drawn."""

from typing import NamedTuple

from clippy.describe.sessions import is_clippy, is_reachable
from clippy.describe.text import one_line
from clippy.desktop.theme import PAPERCLIP_COLOUR
from clippy.model.snapshot import Pose, Session, State


class BuddyView(NamedTuple):
    name: str = "Clippy"
    project: str = ""
    colour: str = PAPERCLIP_COLOUR
    activity: str = "here when you're needed"
    pose: Pose = Pose.IDLE
    character: str = "paperclip"
    size: str = "m"
    position_key: str = ""  # the key under which its dropped position is saved
    badge: int = 0
    urgent: bool = False
    pointing: bool = False
    small_print: str = ""  # the agent and its model
    context_share: float | None = None
    working: bool = False
    can_open: bool = False  # its session's window is known
    speaking: bool = False  # the balloon points at it, and says who asks, so it needs no name label
    driven: bool = False


def view_of(session: Session) -> BuddyView:
    return BuddyView(
        name=session.name,
        project="" if is_clippy(session) else one_line(session.project, 60),
        colour=session.colour,
        activity="has a message" if is_clippy(session) else session.activity,
        pose=session.pose,
        character=session.outfit.character,
        size=session.outfit.size or "m",
        position_key=f"{session.project}/{session.seat}",
        urgent=session.urgent,
        pointing=session.pointing,
        small_print=" · ".join(filter(None, (session.agent_label, one_line(session.context.model, 60)))),
        context_share=session.context.share,
        working=session.state is State.WORKING,
        can_open=is_reachable(session),
        driven=session.driven,
    )
