"""The routes that `clippy status` calls. Their replies are plain JSON, so that it starts quickly."""

from typing import TypedDict

from clippy.routes import Route


class SessionLine(TypedDict):
    short_id: str
    state: str
    name: str
    details: str
    prompt: str


class Status(TypedDict):
    sessions: list[SessionLine]
    summary: list[str]
    json: dict[str, object]  # the output of `clippy status --json`


STATUS = Route[None, Status]("GET", "/status")
BUILD = Route[None, str]("GET", "/build", timeout=1)  # a newer version asks this before it replaces a running one
