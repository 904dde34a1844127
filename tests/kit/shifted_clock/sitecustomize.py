"""On a process's PYTHONPATH, this moves its wall clock by the seconds in a file. libfaketime breaks `time.sleep`."""

import os
import time
from pathlib import Path

_real, _shift = time.time, Path(os.environ["CLOCK_SHIFT_FILE"])
time.time = lambda: _real() + float(_shift.read_text())
time.time_ns = lambda: int(time.time() * 1e9)
_localtime = time.localtime
time.localtime = lambda seconds=None: _localtime(time.time() if seconds is None else seconds)
