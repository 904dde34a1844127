"""The sandbox's scenarios for Claude Code. They include all those that are the same for every agent."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from clippy.agents.claude import NAME
from clippy.agents.claude.demo import ACCEPT_EDITS, PLAN, QUESTIONS, RULE, SERVER
from clippy.model.scenarios import Scenario, Step
from clippy.model.snapshot import Pose

MODEL = "claude-opus-5"
PRICED_MODEL = "claude-sonnet-4-5"
REPLY = "`/prices` is cached for **60 seconds**.\n\n- Added `cache.js`\n- All 48 tests pass\n- 410 ms is now 12 ms"
LONG_COMMAND = " \\\n  && ".join(
    f"ffmpeg -i raw/take-{n:02}.mov -vf scale=1280:-2 -c:v libx264 -crf 23 out/take-{n:02}.mp4" for n in range(1, 41)
)
LONG_PROJECT = "customer-facing-billing-reconciliation-service-with-the-legacy-importer-2026"
HEBREW = {"question": "באיזה מסד נתונים להשתמש?", "options": [{"label": "ريديس", "description": "سريع ومشترك"}]}

RELEASE_FORM = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "title": "Release name", "description": "Shown in the changelog", "maxLength": 40},
        "target": {
            "type": "string",
            "title": "Target",
            "oneOf": [{"const": "staging", "title": "Staging"}, {"const": "prod", "title": "Production"}],
        },
        "replicas": {"type": "integer", "title": "Replicas", "minimum": 1, "maximum": 10, "default": 2},
        "canary": {"type": "number", "title": "Canary share", "minimum": 0, "maximum": 1},
        "regions": {"type": "array", "title": "Regions", "items": {"type": "string", "enum": ["eu", "us", "asia"]}},
        "notify": {"type": "boolean", "title": "Tell the team", "default": True},
    },
    "required": ["name", "target"],
}
SIGN_IN_URL = "https://deploy.example.com/oauth/authorize?client_id=prices&scope=releases%3Awrite&state=7f3a9c1e"


def _elicit(message: str, **request: object) -> Step:
    return Step("Elicitation", {"mcp_server_name": "deploy", "message": message, **request}, held=True)


def _ask(tool: str, /, *suggestions: object, subagent: str = "", **arguments: Any) -> Step:
    call = {"tool_name": tool, "tool_input": arguments, "permission_suggestions": suggestions, "agent_id": subagent}
    call["agent_type"] = "Explore" if subagent else ""
    return Step("PermissionRequest", call, held=True)


def _transcript(home: Path, name: str, tokens: int) -> Step:
    """A conversation of that size, and the hook that reports where it is and how large it may grow."""
    path = home / ".claude" / "projects" / "sandbox" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    usage = {"input_tokens": 900, "output_tokens": 5200, "cache_read_input_tokens": tokens - 900}
    message = {"id": name, "model": MODEL, "usage": usage}
    row = {"type": "assistant", "timestamp": datetime.now(UTC).isoformat(), "message": message}
    path.write_text(json.dumps(row) + "\n")
    window = {"context_window_size": 1_000_000}
    return Step("PostModelSwitch", {"transcript_path": str(path), "to_model": MODEL, "context_window": window})


def _conversation(home: Path) -> Step:
    """A week of work in a few projects for the charts, and today's conversation about the prices."""

    def row(kind: str, content: object, project: str = "my-app", days_ago: int = 0, tokens: int = 2000) -> str:
        usage = {"input_tokens": 900, "output_tokens": tokens, "cache_read_input_tokens": 240_000}
        key, at = next(numbers), (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
        message = {"id": f"board{key}", "role": kind, "model": PRICED_MODEL, "content": content, "usage": usage}
        fields = {"type": kind, "uuid": f"board{key}", "timestamp": at, "cwd": str(home / project)}
        return json.dumps(fields | {"message": message}) + "\n"

    def says(text: str) -> str:
        return row("assistant", [{"type": "text", "text": text}])

    def uses(tool: str, **arguments: str) -> str:
        call = {"type": "tool_use", "id": tool, "name": tool, "input": arguments}
        return row("assistant", [call]) + row("user", [{"type": "tool_result", "tool_use_id": tool, "content": "ok"}])

    numbers, folder = count(), home / ".claude" / "projects" / "sandbox"
    for scale, project in enumerate(("docs", "website", "shop"), 1):
        week = (
            row("assistant", [], project, day, 9000 * scale * size) for day, size in enumerate((5, 8, 3, 6, 9, 2, 4))
        )
        (folder / f"week-{project}.jsonl").write_text("".join(week))
    (folder / "board.jsonl").write_text(
        row("user", "Make /prices faster")
        + says("I will read the handler first.")
        + uses("Read", file_path=str(home / "my-app/server.js"))
        + says("`loadPrices()` reads the whole table on **every request**. I will cache it for 60 seconds.")
        + uses("Bash", command="npm run format")
        + says("The cache is in place. Now the tests.")
    )
    return Step(
        "PostModelSwitch",
        {**_transcript(home, "light_context", 240_000).payload, "transcript_path": str(folder / "board.jsonl")},
    )


def _routes(load: str) -> str:
    return "".join(
        f'// The price list of region {n}.\napp.get("/prices/{n}", async (req, res) => {{\n  authorise(req);\n'
        f"  log(req);\n  const prices = await {load};\n  res.json(prices[{n}]);\n  count(req);\n}});\n\n\n"
        for n in range(1, 61)
    )


def scenarios(home: Path) -> list[Scenario]:
    (home / "my-app").mkdir(exist_ok=True)
    (home / "my-app" / "server.js").write_text(SERVER)
    result: list[Scenario] = []

    def add(key: str, title: str, behaviour: str, *steps: Step, project: str = "my-app", **rest: Any) -> None:
        placed = (Step(s.event, {"cwd": str(home / project), **s.payload}, s.held) for s in steps)
        result.append(Scenario(key, group, title, behaviour, NAME, tuple(placed), Step("SessionEnd"), **rest))

    def pose(shown: Pose, behaviour: str, *steps: Step) -> None:
        add(f"pose-{shown}", shown.title(), behaviour, *steps, opens="buddy", pose=shown)

    prompt = Step("UserPromptSubmit", {"prompt": "Make /prices faster"})
    tests = _ask("Bash", RULE, command="npm test -- --coverage", description="Run the tests with coverage")
    work, stop = Step("PreToolUse", tests.payload), Step("Stop", {"last_assistant_message": REPLY})
    light_context = _transcript(home, "light_context", 240_000)

    group = "Requests"
    add(
        "command",
        "Command",
        "A command is shown whole, with the rule that Always allow would add.",
        light_context,
        prompt,
        tests,
    )
    drastic = _ask("Bash", command="sudo rm -rf /var/cache/prices && git push --force", description="Start afresh")
    add("risky", "Risky command", "Cues name what is drastic. They never decide.", prompt, drastic, project="infra")
    cached = "  const prices = await cached(loadPrices, 60);\n  res.json(prices);"
    edit = {"file_path": str(home / "my-app/server.js"), "old_string": "  res.json(await loadPrices());"}
    add(
        "edit",
        "Edit",
        "An edit is a diff of the file as it is now.",
        prompt,
        _ask("Edit", ACCEPT_EDITS, **edit, new_string=cached),
    )
    write = _ask("Write", file_path=str(home / "my-app/cache.js"), content="export const cache = new Map();\n")
    add("write", "New file", "A new file shows all that it will hold.", prompt, write)
    any_release = RULE | {"rules": [{"toolName": "mcp__deploy__release"}]}
    deploy = _ask("mcp__deploy__release", any_release, service="prices", region="eu-west-1", canary=True)
    add("mcp", "MCP call", "Any other tool shows all of its arguments.", prompt, deploy, project="infra")
    fetch = _ask("WebFetch", subagent="a1", url="https://example.com/redis/expiry", prompt="How do keys expire?")
    add(
        "subagent",
        "Subagent",
        "A subagent is stuck until Clippy answers or hands back, so its card counts down.",
        prompt,
        fetch,
    )
    add(
        "plan",
        "Plan",
        "A plan is approved, or sent back with a note.",
        prompt,
        _ask("ExitPlanMode", plan=PLAN),
        project="shop",
    )
    questions = _ask("AskUserQuestion", questions=QUESTIONS)
    add("question", "Questions", "Pick an option, several, or write your own.", prompt, questions, project="website")
    form = _elicit("How should this release go out?", mode="form", requested_schema=RELEASE_FORM)
    add("form", "Form", "An MCP server's form is checked, and its values are never stored.", prompt, form)
    link = _elicit("Sign in to publish releases.", mode="url", url=SIGN_IN_URL)
    add("form-url", "Address to open", "The whole address is shown, and nothing opens by itself.", prompt, link)

    again = PLAN.replace("60 seconds", "5 minutes") + "\n\nA new price clears the cache."
    first_plan, sent_back = _ask("ExitPlanMode", plan=PLAN), Step("Interrupt")
    revised = first_plan, sent_back, _ask("ExitPlanMode", plan=again)
    add(
        "revised", "Revised plan", "The reader can show what changed.", prompt, *revised, project="shop", opens="reader"
    )

    group = "One step away"
    add("keys", "Keys", "With the keyboard, every button shows its key.", prompt, tests, opens="keys")
    add("more", "More", "Grants, Deny and stop, and the terminal are behind More.", prompt, tests, opens="more")
    add("note", "Note", "The text box opens on demand.", prompt, tests, opens="note")
    (home / "my-app" / "routes.js").write_text(_routes("loadAll()"))
    rewrite = _ask("Write", file_path=str(home / "my-app/routes.js"), content=_routes("cached(loadAll, 60)"))
    add("reader", "Reader", "Any card opens in a window with search and comments.", prompt, rewrite, opens="reader")

    group = "News"
    add("review", "Review", "A finished turn shows its reply, and takes feedback.", prompt, stop, project="docs")
    error = Step("StopFailure", {"error": "rate_limit", "last_assistant_message": "API Error: 429 Too many requests"})
    add("failed", "Error", "A turn that died says why.", prompt, error)
    idle = Step("Notification", {"notification_type": "idle_prompt", "message": "Claude is waiting for your input"})
    add("waiting", "Waiting", "An agent that waits for its first prompt says so.", Step("SessionStart"), idle)
    dialog = Step("Notification", {"notification_type": "permission_prompt", "message": "Claude needs your permission"})
    add("terminal-only", "In the terminal", "What only the terminal can answer is a notice.", prompt, dialog)
    off = {"answer_permissions": False}
    add(
        "switched-off",
        "Switched off",
        "With its switch off, a request is shown but not held.",
        prompt,
        tests,
        settings=off,
    )

    add("muted", "Muted", "A muted session has no reviews and no nudges, and says so.", prompt, work, opens="muted")
    add("greeting", "First start", "It lists the agents that it found.", Step("SessionStart"), opens="greeting")

    group = "Poses"
    pose(Pose.WAVE, "A session has just started.", Step("SessionStart"))
    pose(Pose.THINK, "The agent is working.", prompt, work)
    add("pose-excited", "Excited", "The agent wants you.", prompt, tests, pose=Pose.EXCITED)
    pose(Pose.STRESS, "A tool failed, or the context is filling.", prompt, Step("PostToolUseFailure", tests.payload))
    pose(Pose.CHEER, "The turn finished cleanly.", prompt, stop)
    pose(Pose.SLEEP, "The turn has been over for a few seconds.", prompt, stop)
    pose(Pose.IDLE, "Nothing is happening.", prompt, Step("Interrupt"))
    pose(Pose.WALK, "The buddy is dragged, or walks down its window to the prompt.", prompt, work)
    pose(Pose.POINT, "The buddy points at a request that has gone back to the terminal.", prompt, work)

    group = "Touch"
    add("hover", "Hover", "The pointer brings out the project's name and a small bar.", prompt, work, opens="hover")
    add("menu", "Menu", "A right click opens the buddy's menu.", prompt, work, opens="menu")
    add("panel", "Panel", "A click opens the panel when nothing waits.", light_context, prompt, work, opens="panel")
    full = _transcript(home, "full", 880_000)
    add("panel-full", "Context nearly full", "The bar turns red past 85%.", full, prompt, work, opens="panel")
    add("chat", "Chat", "Text typed here becomes the next prompt.", prompt, Step("Interrupt"), opens="chat")
    others = "plan", "question", "review"
    characters = {
        "projects": {"shop": {"character": "cat"}, "website": {"character": "orbit"}, "docs": {"character": "clod"}}
    }
    badges = "One card is open, and the others show badges."
    add("crowd", "Several at once", badges, light_context, prompt, tests, company=others, settings=characters)
    everything = "Every session at once, with the selected one's conversation and card."
    steps = _conversation(home), prompt, tests
    add("board", "Board", everything, *steps, opens="board", company=(*others, "panel-full"), settings=characters)
    one = {"one_for_all": True}
    add("one-for-all", "One for all", "One buddy speaks for every agent.", prompt, tests, company=others, settings=one)

    group = "Awkward"
    add(
        "long-command",
        "Very long command",
        "A long command scrolls, and is never cut.",
        prompt,
        _ask("Bash", command=LONG_COMMAND),
    )
    hidden = _ask("Bash", command="echo safe\u202e; rm -rf ~\u200b\x1b[2K", description="<b>Not markup</b>")
    add(
        "invisible",
        "Invisible characters",
        "What cannot be seen is spelled out, and markup stays text.",
        prompt,
        hidden,
    )
    japanese = Step("UserPromptSubmit", {"prompt": "価格表をキャッシュして"})
    commit = _ask("Bash", command="git commit -m '価格表を60秒間キャッシュする'", description="提交缓存的更改")
    add("cjk", "CJK", "Chinese and Japanese text wraps anywhere.", japanese, commit, project="価格サービス")
    add(
        "right-to-left",
        "Right to left",
        "Hebrew and Arabic keep their direction.",
        prompt,
        _ask("AskUserQuestion", questions=[HEBREW]),
    )
    add(
        "long-project",
        "Long project name",
        "A long name is shortened, and nothing moves.",
        prompt,
        tests,
        project=LONG_PROJECT,
    )
    return result
