failures: list[str] = []


def check(what: str, holds: bool, figures: str = "") -> None:
    if not holds:
        failures.append(what)
    print(f"{'ok    ' if holds else 'FAILED'} {what:58} {figures}", flush=True)
