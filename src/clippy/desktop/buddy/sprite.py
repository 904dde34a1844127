"""A character's poses as Qt images and regions, each made when it is first shown."""

from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QBitmap, QImage, QPainter, QRegion

from clippy.buddies import cast
from clippy.buddies.character import HEIGHT, WIDTH, Animation, Frame, Pixels, Vectors
from clippy.model.snapshot import Pose

SCALES = {"xs": 1.5, "s": 2, "m": 3, "l": 4}
CACHE_BYTES = 16 * 2**20  # on a 1x screen; a sharper one keeps as many cels


class Cel(NamedTuple):
    image: QImage
    outline: QRegion  # what is opaque: a soft glow lies outside it, as it would be black with no compositor


class Cels:
    """Indexed like a tuple."""

    def __init__(self, animation: Animation, colour: str, mirrored: bool, size: QSize, ratio: float) -> None:
        self._animation, self._colour, self._mirrored = animation, colour, mirrored
        self._size, self._ratio = size, ratio
        self._by_number: dict[int, Cel] = {}
        self._by_look: dict[int, Cel] = {}  # a frame that is held is made once
        self.covered = QRegion()

    def __len__(self) -> int:
        return self._animation.frames

    def __getitem__(self, number: int) -> Cel:
        number = range(len(self))[number]
        if number not in self._by_number:
            frame = self._animation.draw(number, self._colour, self._mirrored)
            if (look := hash(frame.text)) not in self._by_look:
                self._by_look[look] = cel(frame, self._size, self._ratio)
                self.covered = self.covered + self._by_look[look].outline
                _trim()
            self._by_number[number] = self._by_look[look]
        return self._by_number[number]

    @property
    def weight(self) -> int:
        return len(self._by_look) * self._size.width() * self._size.height() * 4


class Reel(NamedTuple):
    """One pose, ready to draw. Sizes and regions are in Qt's units; the images have the screen's own pixels."""

    cels: Cels
    fps: float
    size: QSize  # at most `room`

    @property
    def touchable(self) -> QRegion:
        """Whatever any cel has covered so far, so that he cannot dodge a click."""
        return self.cels.covered or self.cels[0].outline


_reels: dict[tuple[object, ...], Reel] = {}  # the least recently used comes first


def room(size: str) -> int:
    """The side of the square that any character fits in."""
    return round(HEIGHT * SCALES[size])


def reel(character: str, pose: Pose, colour: str, size: str, ratio: float = 1, leftward: bool = False) -> Reel:
    animation = cast.load(character).poses[pose]
    mirrored = animation.is_mirrored(leftward)
    key = animation, colour, size, ratio, mirrored
    if (found := _reels.pop(key, None)) is None:
        box = QSize(WIDTH, HEIGHT) * SCALES[size]
        found = Reel(Cels(animation, colour, mirrored, box, ratio), animation.fps, box)
    _reels[key] = found
    return found


def cel(frame: Frame, size: QSize, ratio: float = 1) -> Cel:
    match frame:
        case Pixels():
            inks = {ink: bytes.fromhex(value[1:] + "ff") for ink, value in frame.palette.items()}
            data = b"".join(inks.get(ink, b"\0\0\0\0") for row in frame.rows for ink in row)
            art = QImage(data, WIDTH, HEIGHT, QImage.Format.Format_RGBA8888)
            image = art.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied).scaled(size * ratio)
            outline = _opaque(image.scaled(size))
        case Vectors():
            image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(0)
            _paint(image, frame.solid, QPainter.CompositionMode.CompositionMode_SourceOver)
            outline = _opaque(image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
            _paint(image, frame.glow, QPainter.CompositionMode.CompositionMode_DestinationOver)
    image.setDevicePixelRatio(ratio)
    return Cel(image, outline)


def _paint(image: QImage, elements: str, mode: QPainter.CompositionMode) -> None:
    from PySide6.QtSvg import QSvgRenderer  # only those who see a vector buddy pay for it

    with QPainter(image) as painter:
        painter.setCompositionMode(mode)
        QSvgRenderer(Vectors(elements).svg.encode()).render(painter)


def _opaque(image: QImage) -> QRegion:
    return QRegion(QBitmap.fromImage(image.createAlphaMask(Qt.ImageConversionFlag.ThresholdAlphaDither)))


def _trim() -> None:
    while len(_reels) > 1 and sum(each.cels.weight for each in _reels.values()) > CACHE_BYTES:
        del _reels[next(iter(_reels))]
