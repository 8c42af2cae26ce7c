"""Gymnasium's render modes, all made from the table as text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RENDER_MODES = ["ansi", "human", "rgb_array"]

# Glyphs of 3 x 5 pixels, as an octal digit for each row. They cover the characters that a table uses.
# fmt: off
_FONT = {
    "0": 0o75557, "1": 0o26227, "2": 0o71747, "3": 0o71717, "4": 0o55711, "5": 0o74717, "6": 0o74757,
    "7": 0o71111, "8": 0o75757, "9": 0o75717, "a": 0o25755, "c": 0o34443, "d": 0o65556, "e": 0o74647,
    "g": 0o34553, "h": 0o55755, "i": 0o72227, "k": 0o55655, "m": 0o57755, "n": 0o65555, "o": 0o25552,
    "p": 0o65644, "r": 0o65655, "s": 0o34216, "t": 0o72222, "v": 0o55552, "w": 0o55775, ">": 0o42124,
    "*": 0o52725, "?": 0o61202, ",": 0o00024, "-": 0o00700,
}
# fmt: on
_LINES, _COLUMNS, _ZOOM = 8, 84, 2
_COLORS = np.array([[250, 248, 240], [30, 30, 30]], np.uint8)


def check_render_mode(render_mode: str | None) -> None:
    if render_mode is not None and render_mode not in RENDER_MODES:
        raise ValueError(f"render_mode is {render_mode!r}, expected one of {RENDER_MODES} or None")


def _picture(text: str) -> NDArray[np.uint8]:
    lines = (text.lower().splitlines() + [""] * _LINES)[:_LINES]
    glyphs = np.array([[_FONT.get(char, 0) for char in line.ljust(_COLUMNS)[:_COLUMNS]] for line in lines])
    pixels = (glyphs[..., None, None] >> np.arange(14, -1, -1).reshape(5, 3)) & 1
    cells = np.pad(pixels, [(0, 0), (0, 0), (2, 1), (1, 0)])
    page = cells.transpose(0, 2, 1, 3).reshape(_LINES * 8, _COLUMNS * 4)
    picture: NDArray[np.uint8] = _COLORS[page.repeat(_ZOOM, 0).repeat(_ZOOM, 1)]
    return picture


def render(text: str, render_mode: str) -> Any:
    if render_mode == "human":
        print(text, end="\n\n")
        return None
    return text if render_mode == "ansi" else _picture(text)
