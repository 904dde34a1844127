"""All that is particular to one agent, behind the Protocols in `protocol`.

An *agent* gives a *setup*, which installs its hooks, and a *listener*, which turns each *hook call* into events and
requests for the *host*, and decisions back into replies. `registry` lists the agents.
"""
