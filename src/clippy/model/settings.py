from typing import Annotated, Literal

from msgspec import Meta

from clippy.model import Frozen

Seconds = Annotated[float, Meta(gt=0, le=86_000)]  # hooks time out after a day
Budget = Annotated[int, Meta(ge=0)]  # in tokens; 0 is none


class Settings(Frozen, frozen=True):
    nudge_secs: Annotated[float, Meta(ge=1, le=86_000)] = 90
    repeat_review_nudges: bool = True
    approval_hold_secs: Seconds = 60
    question_hold_secs: Seconds = 90
    hold_unattended: bool = False
    server_holds: bool = True
    perch: bool = True
    stay_quiet: bool = True
    idle_secs: Seconds = 30
    history: bool = True
    history_days: Annotated[int, Meta(ge=1, le=3650)] = 30
    stress_percent: Annotated[float, Meta(ge=0, le=100)] = 30
    five_hour_budget: Budget = 0
    week_budget: Budget = 0
    family_week_budget: Budget = 0
    theme: Literal["system", "light", "dark"] = "system"
    motion: Literal["system", "full", "reduced"] = "system"
