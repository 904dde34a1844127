from clippy.agents.claude import Claude
from clippy.agents.openclaw import OpenClaw
from clippy.agents.protocol import Agent

_ALL: tuple[Agent, ...] = (Claude(), OpenClaw())
AGENTS = {agent.name: agent for agent in _ALL}
DEFAULT = _ALL[0]  # the original app's hooks may name no source
