"""Reads the value of `--since`."""

import re
import time
from argparse import ArgumentTypeError
from contextlib import suppress
from datetime import date

WHEN = "an age such as 30m, 12h or 7d, a date such as 2026-01-31, today, or all"
SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def start_time(value: str) -> float:
    text = value.strip().lower()
    if text == "all":
        return 0
    if (age := re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*([smhdw])", text)) and float(age[1]):
        return max(0, time.time() - float(age[1]) * SECONDS_PER_UNIT[age[2]])
    with suppress(ValueError, OverflowError):
        day = date.today() if text == "today" else date.fromisoformat(text)
        return max(0, time.mktime(day.timetuple()))
    raise ArgumentTypeError(f"give {WHEN}")
