"""Clippy about itself: the *copy* that runs, the *source* that it came from, and *feedback* to whoever supplied it.

The calls that reach the network block, and are made only when the person presses a button.
"""

DISTRIBUTION = "clippy-buddy"
