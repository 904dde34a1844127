"""The part that every plugin shares, in the real Node."""

import subprocess

from clippy.agents.common.plugin_installer import plugin_source
from tests.kit.tools import require
from tests.kit.waiting import until

FLOOD = """
const about = (id) => ({ session_id: id, folder: "/app" });
tell("SessionStart", about("asking"));
tell("TurnEnd", { ...about("finished"), text: "All done 🎉\\ud83d" });
openPrompt("p1", { ...about("asking"), request: { title: "Really?" } });
for (let call = 0; call < 2 * BACKLOG; call++) tell("ToolStart", { ...about("busy"), call_id: `${call}` });
console.log(outbox.length <= BACKLOG);
process.stdin.resume();
"""


def test_a_flood_of_tool_events_pushes_out_no_prompt_and_no_reply(home, paths, daemon):
    (script := home.root / "flood.mjs").write_bytes(plugin_source(paths, "pi") + FLOOD.encode())
    node = home.spawn([require("node"), str(script)], stdin=subprocess.PIPE)
    assert node.stdout.readline() == "true\n"
    until(lambda: home.client.snapshot().session("busy"))
    assert {item.session_id: item.card.detail for item in home.items()} == {
        "finished": "All done 🎉\ufffd",  # half an emoji is not valid in JSON
        "asking": "Really?",
    }
