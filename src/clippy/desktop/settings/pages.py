from collections.abc import Callable, Mapping

from clippy.desktop.settings.agents import AgentsPage
from clippy.desktop.settings.buddies import BuddiesPage
from clippy.desktop.settings.feedback import FeedbackPage
from clippy.desktop.settings.general import GeneralPage
from clippy.desktop.settings.page import Page
from clippy.desktop.settings.sounds import SoundsPage
from clippy.desktop.settings.updates import UpdatesPage


def all_pages(feature_pages: Mapping[str, Callable[[], type[Page]]]) -> dict[str, type[Page]]:
    """Returns the page classes by title, in the order of their tabs."""
    return {
        "Agents": AgentsPage,
        "Buddies": BuddiesPage,
        "Sounds": SoundsPage,
        **{title: load() for title, load in feature_pages.items()},
        "General": GeneralPage,
        "Updates": UpdatesPage,
        "Feedback": FeedbackPage,
    }
