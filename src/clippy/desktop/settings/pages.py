from clippy.desktop.settings.buddies import BuddiesPage
from clippy.desktop.settings.general import GeneralPage
from clippy.desktop.settings.page import Page
from clippy.desktop.settings.sessions import SessionsPage

PAGES: dict[str, type[Page]] = {
    "Sessions": SessionsPage,
    "Buddies": BuddiesPage,
    "General": GeneralPage,
}
