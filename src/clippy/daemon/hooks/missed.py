"""Shows a notice when a card could not be made, so that the user knows that the agent waits in its terminal."""

from collections.abc import Mapping

from msgspec.structs import replace

from clippy.agents.payloads import announces_prompt, fingerprint
from clippy.agents.protocol import HookCall
from clippy.agents.registry import AGENTS
from clippy.daemon.engine import Engine
from clippy.describe.text import as_json
from clippy.model.events import DialogOpened, SessionInfo, ToolUse

MAX_DETAIL_CHARS = 2000


def report_missed_hook(
    engine: Engine, agent: str, call: HookCall, error: Exception, remote: SessionInfo | None = None
) -> None:
    """`remote` is the session, if it is on another machine."""
    payload = call.payload
    if not announces_prompt(call.event, payload):
        return
    unknown = SessionInfo(call.session_id, agent, AGENTS[agent].label, _text(payload, "cwd", "folder"))
    why = "took too long to make" if isinstance(error, TimeoutError) else "could not be made"
    tool, arguments = _text(payload, "tool_name", "tool"), payload.get("tool_input", payload.get("details"))
    detail = f"{tool or _text(payload, 'message')} {'' if arguments is None else as_json(arguments)}".strip()
    if len(detail) > MAX_DETAIL_CHARS:
        detail = f"{detail[:MAX_DETAIL_CHARS]}…"
    request_id = _text(payload, "request_id")  # a plugin closes a prompt by this id
    use = ToolUse(request_id, request_id) if request_id else ToolUse(fingerprint(tool, arguments))
    dialog = DialogOpened(f"Waiting in the terminal: its card {why}", detail, use, verbatim=True)
    sender = engine.core.live_sender(call.session_id) or remote or unknown
    engine.report(replace(sender, subagent=_text(payload, "agent_id", "subagent")), dialog)


def _text(payload: Mapping[str, object], *keys: str) -> str:
    """The first of these fields that is text. Hooks and plugins name the same things differently."""
    return next((value for key in keys if isinstance(value := payload.get(key), str)), "")
