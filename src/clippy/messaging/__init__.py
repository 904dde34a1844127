"""Picks the *route* by which a person's words reach a session. No route ever presses keys in the focused window."""
