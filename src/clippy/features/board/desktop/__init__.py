"""The board's window. It is imported when it first opens, and nothing of it runs while it is closed."""

from typing import TYPE_CHECKING

from clippy.desktop.app import Desktop

if TYPE_CHECKING:
    from clippy.features.board.desktop.window import BoardWindow


def setup(desktop: Desktop) -> None:
    window: BoardWindow | None = None

    def forget() -> None:
        nonlocal window
        window = None

    def open_board() -> None:
        from clippy.features.board.desktop.window import BoardWindow

        nonlocal window
        if window is None:
            window = BoardWindow(desktop.menu_actions)
            window.closed.connect(forget)
        desktop.platform.present(window)

    desktop.key_actions.open_board = open_board
    desktop.menu_actions.board_wanted.connect(open_board)
