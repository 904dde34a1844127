import asyncio
import threading

from clippy.daemon.engine import Engine
from clippy.features.changes import git
from clippy.features.changes.daemon import ChangesService
from clippy.model.changes import ChangesQuery
from clippy.model.events import Prompted, SessionInfo
from clippy.model.settings import Settings


def test_a_job_that_is_under_way_at_a_quit_still_has_its_threads(paths, tmp_path, monkeypatch):
    monkeypatch.setattr(git, "_stopped", threading.Event())

    async def quit_during_a_turn():
        service = ChangesService(engine := Engine(Settings()), paths)
        running = asyncio.create_task(service.run())
        engine.report(SessionInfo("s1", "claude", "Claude Code", str(tmp_path / "app")), Prompted("Go"))
        await asyncio.sleep(0)
        engine.stop()
        running.cancel()
        await asyncio.wait([running])
        return await service.changes(ChangesQuery("s1"))

    assert asyncio.run(quit_during_a_turn()).files == ()
