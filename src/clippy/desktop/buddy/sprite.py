"""A character's poses as Qt images and regions, each made when it is first shown."""

import math
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QBitmap, QImage, QPainter, QRegion, QTransform

from clippy.buddies import registry
from clippy.buddies.character import HEIGHT, LARGEST_PIXEL_ART, WIDTH, Animation, Frame, PackFrame, Pixels, Vectors
from clippy.model.snapshot import Pose

SCALES = {"xs": 1.5, "s": 2, "m": 3, "l": 4}
CACHE_BYTES = 16 * 2**20  # on a 1x screen; a denser screen keeps the same number of frames


class SpriteFrame(NamedTuple):
    image: QImage
    outline: QRegion  # the opaque pixels; a soft glow is left out, because it would be black with no compositor


class FrameCache:
    """The frames of one animation, indexed like a tuple. Each is rendered on first use."""

    def __init__(self, animation: Animation, colour: str, mirrored: bool, size: QSize, ratio: float) -> None:
        self._animation, self._colour, self._mirrored = animation, colour, mirrored
        self._size, self._ratio = size, ratio
        self._by_number: dict[int, SpriteFrame] = {}
        self._by_content: dict[int, SpriteFrame] = {}  # identical frames are rendered once
        self.covered = QRegion()

    def __len__(self) -> int:
        return self._animation.frames

    def __getitem__(self, number: int) -> SpriteFrame:
        number = range(len(self))[number]
        if number not in self._by_number:
            frame = self._animation.draw(number, self._colour, self._mirrored)
            content_hash = hash(frame.text)
            if content_hash not in self._by_content:
                self._by_content[content_hash] = render_frame(frame, self._size, self._ratio)
                self.covered = self.covered + self._by_content[content_hash].outline
                _trim()
            self._by_number[number] = self._by_content[content_hash]
        return self._by_number[number]

    @property
    def weight(self) -> int:
        return len(self._by_content) * self._size.width() * self._size.height() * 4


class PoseAnimation(NamedTuple):
    """One pose, ready to draw. Sizes and regions are in Qt's units; the images have the screen's own pixels."""

    frames: FrameCache
    fps: float
    size: QSize  # at most `room`

    @property
    def clickable(self) -> QRegion:
        """The area that any frame has covered so far, so that the animation cannot make a click miss."""
        return self.frames.covered or self.frames[0].outline


_animations: dict[tuple[object, ...], PoseAnimation] = {}  # the least recently used comes first


def room(size: str) -> int:
    """The side of the square that any character fits in."""
    return round(HEIGHT * SCALES[size])


def fitted(frame: tuple[int, int], size: str, ratio: float = 1) -> QSize:
    """Pixel art takes the whole multiple nearest to a built-in buddy's width. Larger art fills the room."""
    side, longest = room(size), max(frame)
    scale = side / longest
    if longest <= LARGEST_PIXEL_ART and (most := int(side * ratio // longest)):
        scale = min(most, max(1, round(WIDTH * SCALES[size] * ratio / frame[0]))) / ratio
    return QSize(*(min(side, math.ceil(round(each * scale, 6))) for each in frame))


def pose_animation(
    character: str, pose: Pose, colour: str, size: str, ratio: float = 1, leftward: bool = False
) -> PoseAnimation:
    animation = registry.load(character, wait=False).poses[pose]
    mirrored = animation.is_mirrored(leftward)
    key = animation, colour, size, ratio, mirrored
    if (found := _animations.pop(key, None)) is None:
        box = fitted(animation.size, size, ratio) if animation.size else QSize(WIDTH, HEIGHT) * SCALES[size]
        found = PoseAnimation(FrameCache(animation, colour, mirrored, box, ratio), animation.fps, box)
    _animations[key] = found
    return found


def forget_frames() -> None:
    """Frames that are still in use are rendered again."""
    _animations.clear()


def render_frame(frame: Frame, size: QSize, ratio: float = 1) -> SpriteFrame:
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
        case PackFrame():
            image = _scaled(frame, size * ratio)
            outline = _opaque(image.scaled(size))
    image.setDevicePixelRatio(ratio)
    return SpriteFrame(image, outline)


def _scaled(frame: PackFrame, box: QSize) -> QImage:
    """Places the picture at the bottom centre of the box. A file that has just been removed gives a blank image."""
    image = QImage(box, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    if (art := QImage(str(frame.file))).isNull():
        return image
    art = art.convertToFormat(image.format())
    if frame.is_pixel_art and (times := min(box.width() // art.width(), box.height() // art.height())):
        art = art.scaled(art.size() * times)
    else:
        art = art.scaled(box, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    art = art.transformed(QTransform.fromScale(-1 if frame.mirrored else 1, 1))
    with QPainter(image) as painter:
        painter.drawImage((box.width() - art.width()) // 2, box.height() - art.height(), art)
    return image


def _paint(image: QImage, elements: str, mode: QPainter.CompositionMode) -> None:
    from PySide6.QtSvg import QSvgRenderer  # imported only when a vector buddy is shown

    with QPainter(image) as painter:
        painter.setCompositionMode(mode)
        QSvgRenderer(Vectors(elements).svg.encode()).render(painter)


def _opaque(image: QImage) -> QRegion:
    return QRegion(QBitmap.fromImage(image.createAlphaMask(Qt.ImageConversionFlag.ThresholdAlphaDither)))


def _trim() -> None:
    while len(_animations) > 1 and sum(each.frames.weight for each in _animations.values()) > CACHE_BYTES:
        del _animations[next(iter(_animations))]
