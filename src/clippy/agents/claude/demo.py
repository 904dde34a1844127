"""A short Claude Code session, as a list of hook calls. The expected replies are written out, not computed."""

from pathlib import Path
from typing import Any

from clippy.agents.claude import NAME
from clippy.model.demo import DemoAction, DemoStep

SERVER = """const express = require("express");
const app = express();

app.get("/prices", async (req, res) => {
  res.json(await loadPrices());
});

app.listen(3000);
"""
PLAN = """# Cache the price list

1. Add `cache.js`, a small wrapper around **Redis**
2. Serve `/prices` from it, for 60 seconds at a time
3. Cover a hit, a miss and an expiry in `cache.test.js`

No change to the API."""
QUESTIONS = [
    {
        "question": "Which store?",
        "header": "Store",
        "multiSelect": False,
        "options": [
            {"label": "Redis", "description": "Shared by every instance"},
            {"label": "In memory", "description": "Nothing more to run"},
        ],
    },
    {
        "question": "Which checks?",
        "header": "Checks",
        "multiSelect": True,
        "options": [
            {"label": "Lint", "description": "Style only"},
            {"label": "Tests", "description": "The whole suite"},
        ],
    },
]
RULE = {
    "type": "addRules",
    "rules": [{"toolName": "Bash", "ruleContent": "npm test *"}],
    "behavior": "allow",
    "destination": "localSettings",
}
ACCEPT_EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}


def demo_steps(project: Path) -> list[DemoStep]:
    (project / "server.js").write_text(SERVER)

    def event_step(caption: str, event: str, *presses: DemoAction, **fields: Any) -> DemoStep:
        return DemoStep(caption, NAME, event, {"session_id": "demo", "cwd": str(project), **fields}, presses)

    def request_step(caption: str, call: dict[str, Any], *presses: DemoAction, **decision: Any) -> DemoStep:
        reply = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
        return DemoStep(
            caption, NAME, "PermissionRequest", event_step("", "", **call).payload, presses, reply if decision else None
        )

    def tool(name: str, /, *suggestions: object, **arguments: Any) -> dict[str, Any]:
        return {"tool_name": name, "tool_input": arguments, "permission_suggestions": suggestions}

    tests = tool("Bash", RULE, command="npm test -- --coverage", description="Run the tests with coverage")
    clean = tool("Bash", command="git clean -fdx && npm ci", description="Reinstall the dependencies")
    edit = tool(
        "Edit",
        ACCEPT_EDITS,
        file_path=str(project / "server.js"),
        old_string="  res.json(await loadPrices());",
        new_string="  const prices = await cached(loadPrices, 60);\n  res.json(prices);",
    )
    plan = tool("ExitPlanMode", plan=PLAN)
    return [
        event_step("A session starts", "SessionStart", source="startup"),
        event_step("You give it a task", "UserPromptSubmit", prompt="Make /prices faster"),
        request_step(
            "It has questions",
            tool("AskUserQuestion", questions=QUESTIONS),
            *map(DemoAction, ("Redis", "Lint", "Tests", "Submit answer")),
            behavior="allow",
            updatedInput={"questions": QUESTIONS, "answers": {"Which store?": "Redis", "Which checks?": "Lint, Tests"}},
        ),
        request_step(
            "It presents a plan",
            plan,
            DemoAction("Note", "Say what happens if Redis is down"),
            DemoAction("Revise"),
            behavior="deny",
            message="Say what happens if Redis is down",
        ),
        request_step(
            "It presents another",
            tool("ExitPlanMode", plan=PLAN + " If Redis is down, prices are loaded as they are today."),
            DemoAction("Ask before edits"),
            DemoAction("Approve"),
            behavior="allow",
            updatedInput={},
            updatedPermissions=[{"type": "setMode", "mode": "default", "destination": "session"}],
        ),
        event_step("It starts an edit", "PreToolUse", **edit),
        request_step("It asks to edit a file", edit, DemoAction("Allow"), behavior="allow"),
        event_step("It starts the tests", "PreToolUse", **tests),
        request_step(
            "It asks to run them", tests, DemoAction("Always allow"), behavior="allow", updatedPermissions=[RULE]
        ),
        event_step("They fail", "PostToolUseFailure", error="Exit code 1", **tests),
        request_step(
            "It asks for something drastic",
            clean,
            DemoAction("Note", "Just add the redis package"),
            DemoAction("Deny"),
            behavior="deny",
            message="Just add the redis package",
        ),
        request_step(
            "A subagent asks, with a countdown",
            tool("WebFetch", url="https://example.com/redis/expiry", prompt="How do keys expire?") | {"agent_id": "a1"},
            DemoAction("Answer in terminal"),
        ),
        event_step("The subagent ends", "SubagentStop", agent_id="a1"),
        event_step(
            "The turn ends",
            "Stop",
            DemoAction("Looks good"),
            last_assistant_message="`/prices` is cached for **60 seconds**.\n\n- Added `cache.js`\n- All tests pass",
        ),
        event_step("The session ends", "SessionEnd", reason="prompt_input_exit"),
    ]
