"""The process that owns all state. It only wires: the rules are in `core`.

The *hub* runs the desk and carries out its replies. Agents come in by the *hook door*, on a Unix socket or the
loopback port; clients come in by the *control door*. The *patrol* notices what no hook reports.
"""
