import asyncio

from clippy.daemon.desktop_bridge import DesktopBridge
from clippy.model.desktop_requests import CopyText, DesktopResult


def test_a_quit_that_comes_with_the_desktops_reply_still_cancels_the_caller():
    async def quit_as_it_replies():
        bridge = DesktopBridge()
        with bridge.desktop() as requests:
            caller = asyncio.create_task(bridge.run(CopyText("text"), object))
            bridge.finish((await requests.get()).id, DesktopResult())
            caller.cancel()
            await asyncio.wait([caller])
        return caller

    assert asyncio.run(quit_as_it_replies()).cancelled()
