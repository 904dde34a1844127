"""Text colours that can be read on both light and dark terminals, since a program cannot tell which it has."""

import colorsys
from functools import cache

AMBER = "#af5f00"  # a terminal's own yellow is invisible on white
MID_LUMINANCE = 0.2  # about as far from white as from black, by WCAG's measure


@cache
def mid_tone(colour: str) -> str:
    """Darkens a `#rrggbb` colour until it shows on white, and keeps its hue."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(value / 255 for value in bytes.fromhex(colour[1:])))
    while _luminance(*(rgb := colorsys.hls_to_rgb(hue, lightness, saturation))) > MID_LUMINANCE:
        lightness -= 0.01
    return "#" + bytes(round(value * 255) for value in rgb).hex()


def _luminance(red: float, green: float, blue: float) -> float:
    return float(0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2)
