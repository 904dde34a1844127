"""The paperclip: one wire with three bends, whose loose outer end is his arm."""

from functools import cache
from typing import NamedTuple

from clippy.buddies.character import Animation, Character, Facing, Pixels
from clippy.buddies.pixels import Canvas, Cell, Frame, Point, arc, blend, rim, stroke
from clippy.model.snapshot import Pose

FLOOR = 38
EYES = {  # the left one; the right one mirrors it
    "open": "..oooo.. .owwwwo. owwwwwwo owwwwwwo owwwwwwo owwwwwwo owwwwwwo .owwwwo. ..oooo..",
    "worried": "..oooo.. .olllwo. ollowwwo oowwwwwo owwwwwwo owwwwwwo owwwwwwo .owwwwo. ..oooo..",
    "shut": "..oooo.. .ollllo. ollllllo ollllllo olkllklo ollkkllo ollllllo .ollllo. ..oooo..",
    "happy": "..oooo.. .owwwwo. owwwwwwo owwkkwwo owkkkkwo owkwwkwo owwwwwwo .owwwwo. ..oooo..",
}
PUPILS = {"open": ".kk. kwkk kkkk .kk.", "worried": ".... .kk. .kk."}
SPARK = "..y.. ..y.. yyYyy ..y.. ..y.."
TWINKLE = ".y. yYy .y."
DROP = "..o.. .obo. obwbo obbbo .ooo."
SMALL_Z, BIG_Z = "bbbb ..b. .b.. bbbb", "bbbbb ...b. ..b.. .b... bbbbb"
ARROW = "yyyyy .yyy. ..y.."
DOT = ".oo. owwo owwo .oo."

Prop = tuple[int, int, str]


class Stance(NamedTuple):
    hand: Point = (24, 18)
    lean: float = 0  # pixels at the top of the head
    stretch: float = 0
    eyes: str = "open"
    gaze: Cell = (0, 0)
    glow: bool = False
    props: tuple[Prop, ...] = ()


def _confetti(fall: int) -> tuple[Prop, ...]:
    bits = ((1, 2, "rr"), (27, 0, "yy"), (0, 14, "g g"), (23, 5, "b b"), (29, 22, "rr"), (1, 24, "yy"), (29, 8, "gg"))
    return tuple((x, y + fall, ink) for x, y, ink in bits)


_PONDER = Stance(hand=(24, 21), gaze=(1, -1))
_FRET = Stance(hand=(26, 19), eyes="worried", stretch=-1)
_DOZE = Stance(hand=(24, 23), eyes="shut", lean=-1)
_DOTS = ((22, 7, DOT), (25, 3, DOT), (28, 0, DOT))

STANCES: dict[Pose, tuple[Stance, ...]] = {
    Pose.IDLE: (
        *[Stance()] * 6, *[Stance(gaze=(-1, 0))] * 4, *[Stance()] * 4, Stance(eyes="shut"),
    ),
    Pose.THINK: tuple(_PONDER._replace(props=_DOTS[:count]) for count in (0, 1, 1, 2, 2, 3, 3, 3)),
    Pose.EXCITED: (
        Stance((27, 20), stretch=-2, glow=True, props=((25, 4, TWINKLE),)),
        Stance((28, 16), stretch=0, glow=True, props=((24, 3, SPARK),)),
        Stance((28, 14), stretch=1, glow=True, props=((24, 3, SPARK), (0, 3, TWINKLE))),
        Stance((28, 16), stretch=0, glow=True, props=((0, 3, TWINKLE),)),
    ),
    Pose.STRESS: tuple(
        _FRET._replace(lean=lean, props=((23, 5 + fall, DROP),)) for fall, lean in enumerate((-1, 1, -1, 1))
    ),
    Pose.WALK: (
        Stance((27, 21), lean=3, gaze=(1, 0), props=((1, 35, "ss"),)),
        Stance((25, 19), lean=1, stretch=1, gaze=(1, 0), props=((0, 33, "ss ss"),)),
        Stance((23, 20), lean=-1, stretch=-1, gaze=(1, 0), props=((0, 31, "s"),)),
        Stance((25, 19), lean=1, stretch=1, gaze=(1, 0)),
    ),
    Pose.POINT: tuple(
        Stance((29, 31 + dip), lean=2, gaze=(1, 0), props=((27, 35 + dip, ARROW),)) for dip in (0, 0, 1, 1)
    ),
    Pose.SLEEP: (
        *[_DOZE._replace(stretch=-3, props=((22, 10, SMALL_Z),))] * 5,
        *[_DOZE._replace(stretch=-2, props=((22, 9, SMALL_Z), (26, 2, BIG_Z)))] * 5,
    ),
    Pose.CHEER: tuple(
        Stance((28, 15), lean=lean, stretch=stretch, eyes="happy", props=_confetti(2 * step))
        for step, (lean, stretch) in enumerate(((-1, -1), (0, 1), (1, -1), (0, 1)))
    ),
    Pose.WAVE: (
        Stance((26, 15), lean=-1),
        Stance((28, 17), lean=-1),
        Stance((30, 20), lean=-1, props=((29, 13, "y. .y .y"),)),
        Stance((28, 17), lean=-1),
    ),
}  # fmt: skip


def palette(colour: str) -> dict[str, str]:
    return {
        "c": colour,
        "l": blend(colour, "#ffffff", 0.55),
        "d": blend(colour, "#2a2140", 0.25),
        "o": blend(colour, "#1b1630", 0.8),
        "k": "#1b1630",
        "w": "#ffffff",
        "y": "#ffc21a",
        "Y": "#fff1a8",
        "b": "#4aa8ff",
        "r": "#ff5c7a",
        "g": "#2fc97e",
        "s": "#a9a6b8",
    }


@cache
def frames(pose: Pose) -> tuple[Frame, ...]:
    return tuple(map(_draw, STANCES[pose]))


@cache
def _draw(stance: Stance) -> Frame:
    def bent(point: Point) -> Point:
        height = (FLOOR - point[1]) / 33
        return point[0] + stance.lean * height, point[1] - stance.stretch * height

    body = [
        (11, 21),
        *arc((15, 28), 4, 180, 0),
        *arc((12.5, 11.4), 6.5, 0, -180),
        *arc((15, 28), 9, 180, 0),
        (24, 26),
    ]
    wire = stroke([*map(bent, body), stance.hand], 1.05)
    canvas = Canvas()
    canvas.fill(rim(wire), "o")
    for x, y in wire:
        lit, shaded = (x - 1, y) not in wire or (x, y - 1) not in wire, (x, y + 1) not in wire
        canvas.fill([(x, y)], "d" if shaded else "l" if lit and (x + 1, y + 1) in wire and y < 30 else "c")

    left, top = map(round, bent((4, 11)))
    eye = EYES[stance.eyes]
    for x, picture in (left, eye), (left + 9, " ".join(row[::-1] for row in eye.split())):
        canvas.stamp(x, top, picture)
        canvas.stamp(x + 2 + stance.gaze[0], top + 3 + stance.gaze[1], PUPILS.get(stance.eyes, ""))

    if stance.glow:
        canvas.fill(rim(canvas.cells) & _outside(canvas), "Y")
        canvas.fill(rim(canvas.cells) & _outside(canvas), "y")
    for prop in stance.props:
        canvas.stamp(*prop)
    return canvas.frame()


def _outside(canvas: Canvas) -> set[Cell]:
    """The cells that do not lie between two parts of the wire."""
    rows: dict[int, list[int]] = {}
    for x, y in canvas.cells:
        rows.setdefault(y, []).append(x)
    return {(x, y) for x, y in rim(canvas.cells) if y not in rows or not min(rows[y]) < x < max(rows[y])}


def _animation(pose: Pose) -> Animation:
    return Animation(
        len(STANCES[pose]), 6, Facing.CENTER, lambda n, colour, _: Pixels(frames(pose)[n], palette(colour))
    )


CHARACTER = Character({pose: _animation(pose) for pose in Pose})
