"""The rules, with no I/O and no clock: events, answers and the time go in, replies and snapshots come out.

The *desk* is the way in. Its *board* keeps a *record* of each session and an *inbox* of *entries*. An entry that an
agent waits on is *held*; when Clippy lets go without a decision, the request is *handed back* to the terminal.
"""
