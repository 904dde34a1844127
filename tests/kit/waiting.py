import time


def until(check, seconds=20, explain=None):
    """Poll `check` and return its first true value."""
    began = time.monotonic()
    while not (found := check()):
        if (waited := time.monotonic() - began) > seconds:
            raise AssertionError(f"still false after {seconds} s\n{explain() if explain else ''}")
        time.sleep(min(0.02 + waited / 10, 0.1))  # a check may start a process, and there are few cores
    return found
