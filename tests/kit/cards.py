"""The real card widgets, off screen."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QWidget

from clippy.describe.card_actions import Draft
from clippy.desktop import theme
from clippy.desktop.cards import balloon as balloon_module
from clippy.desktop.cards.balloon import Balloon
from clippy.desktop.cards.card import ItemCard
from clippy.desktop.cards.footer import Footer
from clippy.desktop.platform import Platform
from clippy.model.cards import Approval, DetailBlock
from clippy.model.events import Prompted
from tests.kit.timeline import Timeline

MARKUP = "<b>bold</b> <img src='x.png'> &amp; Vec<String>"


def approval(command, **fields):
    return Approval("Run?", (DetailBlock(command, "shell"),), **fields)


class Shown:
    """A card in a balloon, on a clock that the test moves."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.now, self.answers = qtbot, 0, []
        monkeypatch.setattr(balloon_module, "time", self)
        self.balloon = Balloon(Platform())
        qtbot.addWidget(self.balloon)

    def monotonic(self):
        return self.now

    def show(self, card, listening=True, buddy=QRect(600, 600, 176, 180), item=None):  # noqa: B008
        timeline = Timeline()
        timeline.tell(Prompted(MARKUP))
        self.content = ItemCard(card, timeline.session, Draft(), theme.LIGHT, item=item)
        self.content.answered.connect(self.answers.append)
        self.footer = Footer(theme.LIGHT)
        self.content.connect_footer(self.footer)
        self.balloon.present(self.content, self.footer, buddy)
        self.balloon.grab()
        self.now += 0.5 if listening else 0.49

    def named(self, name):
        return next((each for each in self.content.findChildren(QWidget) if each.accessibleName() == name), None)

    def click(self, name):
        self.qtbot.mouseClick(self.named(name), Qt.MouseButton.LeftButton)

    @property
    def text(self):
        return self.content.body.view.toPlainText()
