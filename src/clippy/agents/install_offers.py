"""The installs that Clippy offers when it starts."""

from msgspec.structs import replace

from clippy.agents.lost_hooks import has_lost_hooks
from clippy.agents.profiles import Profile, setups_in_use
from clippy.agents.protocol import plan_install
from clippy.agents.readiness import readiness
from clippy.agents.registry import DEFAULT, agent_named, listed_agents
from clippy.agents.spec import AgentSpec
from clippy.model import ClippyError
from clippy.model.setup import InstallStatus, SetupOffer
from clippy.store.paths import Paths


def agents_here(paths: Paths) -> list[AgentSpec]:
    """Return the agents on this machine, or the default agent if there is none."""
    return [agent for agent in listed_agents(paths) if is_here(agent, paths)] or [DEFAULT]


def is_here(agent: AgentSpec, paths: Paths) -> bool:
    return agent.installer(paths).found() or len(setups_in_use(agent, paths)) > 1


def setup_offers(paths: Paths) -> list[SetupOffer]:
    def is_in_inbox(agent: AgentSpec) -> bool:
        installer = agent.installer(paths)
        return isinstance(installer, Profile) and has_lost_hooks(agent, paths, installer)

    offers = {agent: offer for agent in agents_here(paths) if (offer := _offer(agent, paths))}
    return [replace(offer, in_inbox=is_in_inbox(agent)) for agent, offer in offers.items()]


def accept_offer(paths: Paths, offer: SetupOffer) -> list[str]:
    """Make the install that was shown, and return lines that say whether the agent is ready."""
    agent = agent_named(offer.agent)
    change = plan_install(agent.installer(paths), replace_original=offer.replaces_original)
    if change.diff not in ("", offer.diff):
        raise ClippyError(f"{change.place} has changed since this was shown: run `clippy hooks install`.")
    change.apply()
    return readiness(agent, paths)


def connections(paths: Paths) -> list[InstallStatus]:
    return [_connection(agent, paths) for agent in agents_here(paths)]


def disconnect(paths: Paths, name: str) -> list[str]:
    lines = []
    for installer in setups_in_use(agent_named(name), paths):
        change = installer.uninstall()
        change.apply()
        lines += [f"My hooks are out of {change.place}.", *change.notes]
    return lines


def _connection(agent: AgentSpec, paths: Paths) -> InstallStatus:
    try:
        status = agent.installer(paths).status()
    except ClippyError as error:
        return InstallStatus(agent.name, agent.label, str(error))
    offer = _offer(agent, paths)
    text = f"Hooks {status.summary}"
    if offer and not offer.diff:
        return InstallStatus(agent.name, agent.label, offer.explanation, bool(status.installed), None)
    return InstallStatus(agent.name, agent.label, text, bool(status.installed), offer)


def _offer(agent: AgentSpec, paths: Paths) -> SetupOffer | None:
    try:
        installer = agent.installer(paths)
        status = installer.status()
        if status.complete:
            return None
        change = plan_install(installer, replace_original=bool(status.original))
    except ClippyError as error:
        return SetupOffer(agent.name, f"I can't connect to {agent.label}", str(error), label=agent.label)
    remarks = list(change.notes)
    if status.original:
        remarks.insert(0, "The original Clippy app's hooks are there, and mine would replace them.")
    if status.installed:
        title, why = f"Repair my hooks in {agent.label}?", []
        remarks.insert(0, f"My hooks are incomplete ({status.summary}).")
    else:
        title, why = f"Connect me to {agent.label}?", ["Hooks tell me when a session needs you."]
    closing = "This is all that would change. To take my hooks out again, run: clippy hooks uninstall"
    return SetupOffer(
        agent.name,
        title,
        " ".join([*why, *remarks, closing]),
        change.diff,
        str(change.place),
        bool(status.original),
        label=agent.label,
        found=is_here(agent, paths),
        remarks=tuple(remarks),
        is_repair=bool(status.installed),
    )
