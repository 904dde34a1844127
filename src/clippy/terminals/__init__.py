"""Which pane a session lives in, how to select it, and how to paste into it. `resolve` is the way in.

A process runs under a *host*: the nearest ancestor that is a known *app*, be it a terminal, an editor or a
multiplexer. The app's *backend* finds the process's *seat* there, which can be selected and may offer a *pane* to
paste into. A multiplexer's seat names its present *client*, a process with a host of its own, and so on outwards.
"""
