"""The usage index beside `ccusage` and `cat`, in one run. Exits 1 if a figure misses its target."""

import argparse
import json
import random
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from statistics import median

from scripts.bench import card_latency, missed, report, timed
from scripts.scratch import scratch_desktop
from tests.kit.home import CLIPPY, Home
from tests.kit.transcripts import KEYS, Tree, claude_row, line, write
from tests.kit.waiting import until

CCUSAGE = "ccusage@20.0.24"
TOOLS = Path(sys.prefix) / "ccusage"
SMALL_MB, RUNS = 500, 5
MODELS = "claude-opus-4-5-20251101", "claude-opus-5", "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001"
# A small parent, since a child's peak starts from the size of the process that forked it.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


def first_scan(home: Home, tree: Tree) -> tuple[float, float]:
    """Milliseconds and peak MiB."""
    shutil.rmtree(home.paths.usage, ignore_errors=True)
    argv, began = [sys.executable, "-S", "-c", PEAK, CLIPPY, "usage", "--json"], time.perf_counter()
    done = subprocess.run(argv, env=home.env, capture_output=True, check=True)
    taken = 1000 * (time.perf_counter() - began)
    if json.loads(done.stdout) != tree.truth:
        sys.exit("The totals differ from the generator's.")
    return taken, int(done.stderr) / 1024


def refresh(home: Home, number: int) -> float:
    with (home.root / ".claude/projects/app/s1.jsonl").open("ab") as file:
        file.writelines(claude_row(f"new{number} {row}", time.time(), [0] * len(KEYS)) for row in range(3))
    began = time.perf_counter()
    home.client.usage()
    return 1000 * (time.perf_counter() - began)


def keep_scanning(home: Home, stop: threading.Event) -> None:
    while not stop.wait(0.2):
        if home.client.usage().progress is None:
            for index in home.paths.usage.glob("*.sqlite*"):
                index.unlink(missing_ok=True)


def write_priced_sessions(folder: Path) -> None:
    """Replies with both kinds of cache write, some with a long context, and some in fast mode."""
    pick = random.Random(1)
    for session, model in enumerate(MODELS * 10):
        rows = []
        for call in range(50):
            short, long = pick.randint(0, 9000), pick.randint(0, 9000)
            # Past 200k, ccusage charges Sonnet 4.5's higher tier only for the excess, and not for the whole request.
            context = pick.randint(0, 400_000 if model == "claude-opus-5" else 150_000)
            usage = dict(zip(KEYS, (pick.randint(1, 900), pick.randint(1, 4000), context, short + long), strict=True))
            usage["cache_creation"] = {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long}
            usage["speed"] = "fast" if model == "claude-opus-5" and call % 4 == 0 else "standard"
            message = {"id": f"msg_{session}_{call}", "model": model, "usage": usage}
            at = time.time() - pick.uniform(60, 5 * 86_400)
            rows.append(line(at, type="assistant", message=message, requestId=f"req_{session}_{call}"))
        write(folder / f"priced-{session}.jsonl", b"".join(rows))


def compare_costs(home: Home, ccusage: list) -> None:
    folder = home.root / ".claude/projects/priced"
    write_priced_sessions(folder)
    ours = {row["key"]: row["usd"] for row in json.loads(home.ok("cost", "--by", "model", "--json"))}
    theirs = dict.fromkeys(MODELS, 0.0)
    for day in json.loads(subprocess.run(ccusage, env=home.env, capture_output=True, check=True).stdout)["daily"]:
        for row in day["modelBreakdowns"]:
            theirs[row["modelName"].removesuffix("-fast")] += row["cost"]
    for model, usd in theirs.items():
        apart = 100 * abs(ours[model] / usd - 1)
        report(f"Cost of {model}, apart from ccusage", apart, "%", 1, f"${ours[model]:.4f}, ccusage ${usd:.4f}")
    shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large-mb", type=int, default=5000, help="the size of the second tree; 0 for none")
    large_mb = parser.parse_args().large_mb
    subprocess.run(["npm", "install", "--silent", "--prefix", TOOLS, CCUSAGE], check=True)
    ccusage = [shutil.which("node"), TOOLS / "node_modules/.bin/ccusage", "claude", "daily", "--json", "--offline"]
    with scratch_desktop() as (home, screen):
        if shutil.disk_usage(home.root).free < 1.5e6 * max(large_mb, SMALL_MB):
            sys.exit(f"{home.root} has too little room: set TMPDIR, or lower --large-mb.")
        compare_costs(home, ccusage)
        tree = Tree(home.root)
        tree.grow_claude(SMALL_MB * 10**6)
        cat = timed(["find", home.root / ".claude", "-type", "f", "-exec", "cat", "{}", "+"], home)
        runs = [(*first_scan(home, tree), timed(ccusage, home)) for _ in range(RUNS)]
        ours, peak, theirs = map(median, zip(*runs, strict=True))
        report("First scan of 500 MB", ours / theirs, "x", 0.7, f"{ours:.0f} ms, ccusage {theirs:.0f}, cat {cat:.0f}")
        again = median(timed([CLIPPY, "usage"], home) for _ in range(5))
        report("clippy usage again, against ccusage", again / theirs, "x", 0.25, f"{again:.0f} ms")
        report("Peak memory at 500 MB", peak, "MiB", 100)

        home.spawn([CLIPPY])
        until(home.client.is_running)
        time.sleep(5)  # for the greeting to end
        until(lambda: home.client.usage().progress is None)
        taken = median(refresh(home, number) for number in range(15))
        report("Refresh in the daemon, of a first scan", 100 * taken / ours, "%", 2, f"{taken:.0f} ms")
        print("With no scan:")
        card_latency(home, screen)
        scanner = threading.Thread(target=keep_scanning, args=[home, stop := threading.Event()], daemon=True)
        scanner.start()
        print("During a first scan:")
        card_latency(home, screen)
        stop.set()
        scanner.join()
        home.client.quit()

        if large_mb:
            tree.grow_claude(large_mb * 10**6)
            large, peak = first_scan(home, tree)
            report(f"Peak memory at {large_mb} MB", peak, "MiB", 100)
            report("Time a byte, against 500 MB", large / large_mb / (ours / SMALL_MB), "x", 1, f"{large:.0f} ms")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
