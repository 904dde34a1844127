"""Sends the user's feedback. Nothing is sent but the text that `payload` returns."""

import json
from importlib.metadata import metadata, version
from typing import Literal

from clippy.about import DISTRIBUTION
from clippy.model import ClippyError

Thumb = Literal["up", "down"]
MAX_CHARS = 5000
VERSION = version(DISTRIBUTION)


def payload(thumb: Thumb | None, words: str) -> str:
    words = words.strip()
    if len(words) > MAX_CHARS:
        raise ClippyError(f"That is {len(words):,} characters: shorten it to {MAX_CHARS:,}.")
    return json.dumps({"thumb": thumb, "words": words, "version": VERSION}, indent=2, ensure_ascii=False)


def packaged_address() -> str:
    """Returns the feedback URL, which a distributor can set as `Feedback` under `[project.urls]`."""
    links = (entry.partition(",") for entry in metadata(DISTRIBUTION).get_all("Project-URL") or ())
    return next((url.strip() for label, _, url in links if label.strip().lower() == "feedback"), "")


def send(url: str, text: str) -> None:
    from clippy.about.feedback_sender import post

    post(url, text)
