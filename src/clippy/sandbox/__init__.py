"""The real desktop and daemon in a throwaway home, with no agent.

A *scenario* is a session's hooks, kept as data beside its agent. The *player* runs them through `hook.sh`.
The *director* puts a state on screen, for the control *window* or the *camera*.
"""
