import asyncio

from clippy.agents.codex.server_requests import prompt_of
from clippy.agents.codex.subscription import ThreadSubscription, _OpenRequest
from clippy.daemon.engine import Engine
from clippy.model.events import SessionInfo, ToolUse
from clippy.model.settings import Settings


def test_a_command_stays_verbatim_when_the_server_goes_and_its_card_becomes_a_notice(tmp_path):
    async def notice():
        engine, sender = Engine(Settings()), SessionInfo("s1", "codex", "Codex")
        subscription = ThreadSubscription(engine, sender, tmp_path / "gone.sock", lambda _: None)
        prompt = prompt_of("item/commandExecution/requestApproval", {"command": "make deploy"}, None, str(tmp_path))
        subscription._open[1] = _OpenRequest(ToolUse("c1"), prompt)
        await subscription.task
        return engine.snapshot().items[0].card

    card = asyncio.run(notice())
    assert (card.detail, card.verbatim) == ("make deploy", True)
