"""Seeded transcript trees, with their true totals."""

import json
import random
import time
from datetime import UTC, datetime

KEYS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
WINDOWS = {"5h": 5 * 3600, "7d": 7 * 86400}
MARGIN_SECS = 1800  # from a window's edge, so that the truth holds while a test runs
WORDS = 'def retry(self):\n    return {"usage": "café"}  # the test of the invoice passed, and so did the session\n'


def line(at, **row):
    stamp = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return json.dumps(row | {"timestamp": stamp}, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def claude_row(key, at, figures, model="opus", text="Done."):
    usage = dict(zip(KEYS, figures, strict=True))
    message = {"id": key, "model": model, "content": [{"type": "text", "text": text}], "usage": usage}
    return line(at, type="assistant", message=message)


def codex_meta(at, thread, parent=None):
    meta = line(at, type="session_meta", payload={"id": thread, "forked_from_id": parent})
    return meta + line(at, type="turn_context", payload={"model": "gpt"})


def codex_total(at, total, last):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return line(at, type="event_msg", payload={"type": "token_count", "info": info})


def codex_record(key, at, figures):
    fresh, output, read, written = figures
    usage = {"input_tokens": fresh + read + written, "cached_input_tokens": read, "output_tokens": output}
    payload = {"response_id": key, "model": "gpt", "usage": usage | {"cache_write_input_tokens": written}}
    return line(at, type="token_usage_record", payload=payload)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


class Tree:
    """Claude's sessions have several rows a message, resumed copies and subagents."""

    def __init__(self, root, seed=1):
        self.root, self.random, self.now, self.size, self.sessions = root, random.Random(seed), time.time(), 0, 0
        self.truth = {agent: {window: {} for window in WINDOWS} for agent in ("claude", "codex")}

    def grow_claude(self, size, calls=60):
        earlier = []
        while self.size < size:
            rows, model = earlier if self.random.random() < 0.15 else [], self.random.choice(["opus", "sonnet"])
            for key, at, figures in self._session("claude", model, calls):
                for output in (1, figures[1])[self.random.randrange(2) :]:
                    rows.append(claude_row(key, at, (figures[0], output, *figures[2:]), model, self._text(5)))
                result = {"stdout": self._text(35), "usage": dict.fromkeys(KEYS, 777)}
                rows.append(line(at, type="user", message={"content": result["stdout"]}, toolUseResult=result))
            name = f"s{self.sessions}.jsonl" if self.sessions % 3 else f"s1/subagents/agent-{self.sessions}.jsonl"
            self.size += write(self.root / ".claude/projects/app" / name, b"".join(rows)).stat().st_size
            earlier = rows

    def grow_codex(self, sessions):
        for _ in range(sessions):
            calls = list(self._session("codex", "gpt", 5))
            rows = [codex_record(*call) + codex_total(call[1], 10**6 + n, 5) for n, call in enumerate(calls)]
            path = self.root / f".codex/sessions/2026/01/01/rollout-{self.sessions}.jsonl"
            write(path, codex_meta(calls[0][1], str(self.sessions)) + b"".join(rows))

    def _session(self, agent, model, calls):
        self.sessions += 1
        edges = [0, *WINDOWS.values(), 10 * 86400]
        band = self.random.choices(range(3), (1, 5, 2))[0]
        age = self.random.uniform(edges[band] + MARGIN_SECS, edges[band + 1] - MARGIN_SECS)
        for number in range(calls):
            figures = [self.random.randint(2, 5000) for _ in KEYS]
            for window in (window for window, span in WINDOWS.items() if age < span):
                totals = self.truth[agent][window].setdefault(model, dict.fromkeys(KEYS, 0))
                for key, figure in zip(KEYS, figures, strict=True):
                    totals[key] += figure
            yield f"msg_{self.random.getrandbits(96):x}", self.now - age + number, figures

    def _text(self, lines):
        return WORDS * int(lines * self.random.lognormvariate(0, 1))
