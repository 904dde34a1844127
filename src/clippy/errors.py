"""The error that every package raises. It is outside `model`, so that a command can use it without msgspec."""


class ClippyError(Exception):
    """An error that the user can fix. Its text is one line that names the cause and the fix."""
