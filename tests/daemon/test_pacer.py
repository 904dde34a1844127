import asyncio

from clippy.daemon.hub import Hub
from clippy.model.cards import Approval
from clippy.model.events import Call, Hold, Request, Sender, Worked
from clippy.model.settings import Settings

SENDERS = [Sender(f"s{number}", "claude", "Claude Code", "/my-app", pid=1) for number in range(500)]


def test_a_flood_shares_its_tellings_but_delays_no_request_and_its_end_is_told():
    async def scenario():
        hub, tellings = Hub(Settings()), 0
        with hub.following() as changed:
            for sender in SENDERS * 4:
                hub.report(sender, Worked("busy"))
                tellings += changed.is_set()
                changed.clear()
            assert tellings < len(SENDERS)
            hub.ask(SENDERS[0], Request(Approval("Run?", ()), Call("ls"), Hold.SHARED))
            assert changed.is_set()
            changed.clear()
            hub.report(SENDERS[1], Worked("last"))
            await asyncio.wait_for(changed.wait(), 20)

    asyncio.run(scenario())
