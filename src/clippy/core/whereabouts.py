"""Whether the person is already looking at a session."""

from collections.abc import Mapping
from enum import Enum, auto

from clippy.model.places import Place, Presence


class Whereabouts(Enum):
    AWAY = auto()
    IDLE = auto()  # its pane has the keyboard, but nobody has touched it for a while
    THERE = auto()


def whereabouts(session_id: str, places: Mapping[str, Place], presence: Presence, idle_secs: float) -> Whereabouts:
    window, place = presence.windows.get(session_id), places.get(session_id)
    if place is None or window is None or window != presence.active:
        return Whereabouts.AWAY
    alone = list(presence.windows.values()).count(window) == 1
    if not (alone if place.in_front is None else place.in_front):
        return Whereabouts.AWAY
    return Whereabouts.THERE if presence.idle_secs is not None and presence.idle_secs < idle_secs else Whereabouts.IDLE
