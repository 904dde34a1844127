import time


def until(check, seconds=20, explain=None):
    """Poll `check` and return its first true value."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still false after {seconds} s\n{explain() if explain else ''}")
        time.sleep(0.02)
    return found
