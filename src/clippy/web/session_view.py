"""Builds the JSON from which the page draws sessions, their timelines and the usage bars."""

from typing import Annotated

from msgspec import Meta

from clippy.describe.charts import Chart
from clippy.describe.sessions import duration, is_clippy, plain_activity, who
from clippy.describe.text import one_line
from clippy.describe.usage_rows import Heading, Part, UsageRow, context_row
from clippy.model import Frozen
from clippy.model.history import ClosedRequest, DayTimeline
from clippy.model.snapshot import Session, State
from clippy.web.art import SpriteRequest

MAX_EVENTS = 150  # in each page of a timeline
STATE_LINES = {
    State.WORKING: "Worked for {}",
    State.DONE: "Finished its turn",
    State.FAILED: "Stopped on an error",
    State.IDLE: "At rest",
}


class MoreEvents(Frozen, frozen=True, forbid_unknown_fields=True):
    session: str
    pages: Annotated[int, Meta(ge=1)] = 1


def session_view(session: Session, cast_edition: int) -> object:
    return {
        "id": session.id,
        "name": session.name,
        "project": "" if is_clippy(session) else one_line(session.project, 40),
        "who": who(session),
        "colour": session.colour,
        "prompt": f"“{one_line(session.prompt, 200)}”" if session.prompt else "",
        "state": session.state,
        "activity": one_line(plain_activity(session), 200),
        "look": SpriteRequest(session.outfit.character, session.pose, session.colour, cast_edition),
        "context": usage_part_view(context_row(session)),
        "takes_prompts": session.takes_prompts,
        "launch": session.launch,
        "ended": session.ended,
        "receipt": one_line(session.receipt, 300),
    }


def usage_part_view(part: Part) -> object:
    match part:
        case UsageRow():
            return part._asdict()
        case Chart():
            return {"chart": part._asdict() | {"summary": part.summary, "bars": [bar._asdict() for bar in part.bars]}}
        case Heading(text):
            return {"heading": text}
    return {"note": one_line(part, 300)}


def timeline_view(day: DayTimeline, wanted: MoreEvents, requests: list[ClosedRequest]) -> object:
    stretches = day.stretches.get(wanted.session, [])
    events = [
        (each.began, each.state.value, line.format(duration(each.ended - each.began)), "")
        for each in stretches
        if (line := STATE_LINES.get(each.state))
    ]
    for each in requests:
        outcome = f"{each.outcome.capitalize()} · {one_line(each.device or each.via)}"
        events.append((each.at, State.WAITING, one_line(f"{each.title} {each.subject}", 200), outcome))
    newest = sorted(events, key=lambda event: (event[0], event[1] != State.WAITING), reverse=True)
    del newest[wanted.pages * MAX_EVENTS :]
    return {
        "problem": one_line(day.problem),
        "stretches": [{"state": each.state, "secs": each.ended - each.began} for each in stretches],
        "events": [dict(zip(("at", "state", "text", "outcome"), event, strict=True)) for event in newest],
        "earlier": len(events) - len(newest),
    }
