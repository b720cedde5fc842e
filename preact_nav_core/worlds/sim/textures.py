"""Surfaces and signs, drawn by code. Each function always gives the same picture for the same arguments."""

import zlib
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from preact_nav_core.worlds.sim.sketch import Colour

Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the picture

COLOURS: dict[str, Colour] = {
    "red": (200, 28, 30),
    "blue": (28, 78, 190),
    "green": (24, 132, 62),
    "yellow": (244, 204, 24),
    "orange": (240, 120, 18),
    "purple": (116, 48, 160),
}
WALLS: dict[str, Colour] = {
    "brick": (156, 92, 70),
    "brown brick": (122, 92, 74),
    "sandstone": (204, 182, 144),
    "grey stone": (158, 158, 154),
    "white": (226, 222, 212),
    "cream": (224, 208, 172),
}
WHITE, BLACK, IRON, STEEL = (244, 244, 238), (22, 22, 24), (48, 52, 56), (168, 172, 176)
GLASS, WOOD = (52, 70, 86), (140, 98, 60)


def shade(colour: Colour, factor: float) -> Colour:
    red, green, blue = (min(round(channel * factor), 255) for channel in colour)
    return red, green, blue


def ink_on(colour: Colour) -> Colour:
    return BLACK if np.dot(colour, (0.3, 0.6, 0.1)) > 160 else WHITE


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class Canvas:
    """Draws in fractions of the picture."""

    def __init__(self, width: int, height: int, colour: Colour, key: object = "") -> None:
        self.image = Image.new("RGB", (width, height), colour)
        self.rng = np.random.default_rng(zlib.crc32(repr((colour, key)).encode()))
        self._draw = ImageDraw.Draw(self.image)

    def _pixels(self, box: Box) -> Box:
        width, height = self.image.size
        return box[0] * width, box[1] * height, box[2] * width, box[3] * height

    def rect(self, box: Box, fill: Colour | None, edge: Colour | None = None, width: int = 2) -> None:
        self._draw.rectangle(self._pixels(box), fill, edge, width)

    def oval(self, box: Box, fill: Colour) -> None:
        self._draw.ellipse(self._pixels(box), fill)

    def polygon(self, points: list[tuple[float, float]], fill: Colour) -> None:
        self._draw.polygon([(x * self.image.width, y * self.image.height) for x, y in points], fill)

    def text(self, box: Box, words: str, colour: Colour) -> None:
        """Bold, centred, and as large as fits."""
        if not words:
            return
        left, top, right, bottom = self._pixels(box)
        size = int(min((bottom - top) * 1.15, 0.94 * (right - left) * 100 / _font(100).getlength(words)))
        middle = (left + right) / 2, (top + bottom) / 2
        self._draw.text(middle, words, colour, _font(size), "mm", stroke_width=round(size / 30), stroke_fill=colour)

    def glass(self, box: Box, colour: Colour = GLASS) -> None:
        """A pane that reflects more of the sky towards its top."""
        left, top, right, bottom = box
        for band in range(12):
            self.rect((left, top + (bottom - top) * band / 12, right, bottom), shade(colour, 1.9 - band * 0.09))

    def any_colour(self) -> Colour:
        bright = [*COLOURS.values(), WHITE, (230, 130, 160), (60, 170, 190)]
        return shade(bright[self.rng.integers(len(bright))], self.rng.uniform(0.75, 1.1))

    def weathered(self, grain: float, stains: float) -> Image.Image:
        width, height = self.image.size
        coarse = np.tile(self.rng.normal(0, stains, (8, 8)), (3, 3))  # tiled, so that the picture repeats unseen
        patches = cv2.resize(coarse, (3 * width, 3 * height), interpolation=cv2.INTER_CUBIC)
        gain = 1 + patches[height : 2 * height, width : 2 * width] + self.rng.normal(0, grain, (height, width))
        return Image.fromarray((np.asarray(self.image) * gain[..., None]).clip(0, 255).astype(np.uint8))

    def courses(self, colour: Colour, across: int, down: int, joint: Colour, spread: float) -> None:
        """Bricks or slabs, each row offset by half."""
        for row in range(down):
            tones = self.rng.normal(1, spread, across)
            for column in range(-1, across):
                left = (column + row % 2 / 2) / across
                box = left, row / down, left + 1 / across, (row + 1) / down
                self.rect(box, shade(colour, tones[column]), joint, 1)


def paving(colour: Colour, slabs: int) -> Image.Image:
    canvas = Canvas(512, 512, colour)
    canvas.courses(colour, slabs, slabs // 2 * 3 + slabs // 2 % 2, shade(colour, 0.72), 0.035)
    return canvas.weathered(0.03, 0.02)


def asphalt() -> Image.Image:
    return Canvas(256, 256, (74, 75, 80)).weathered(0.08, 0.03)


def zebra() -> Image.Image:
    canvas = Canvas(128, 128, (92, 92, 96))
    canvas.rect((0, 0.25, 1, 0.75), (232, 232, 226))
    return canvas.weathered(0.04, 0.02)


def foliage(colour: Colour) -> Image.Image:
    canvas = Canvas(256, 256, shade(colour, 0.55))
    for x, y, tone in canvas.rng.random((2600, 3)):
        canvas.oval((x - 0.012, y - 0.012, x + 0.012, y + 0.016), shade(colour, 0.6 + 0.9 * tone))
    return canvas.image


def wall(material: str, opening: str) -> Image.Image:
    """One bay of one storey, 3 m square, with a `window`, a `door` or neither."""
    colour = WALLS[material]
    canvas = Canvas(384, 384, colour)
    if "brick" in material:
        canvas.courses(colour, 12, 36, (168, 156, 142), 0.09)
    elif "stone" in material:
        canvas.courses(colour, 4, 10, shade(colour, 0.8), 0.04)
    trim = (214, 208, 194)
    if opening == "window":
        canvas.rect((0.26, 0.13, 0.74, 0.19), trim)
        canvas.glass((0.29, 0.19, 0.71, 0.72))
        for left in (0.29, 0.64):
            canvas.rect((left, 0.19, left + 0.07, 0.72), (170, 168, 160))
        for box in ((0.29, 0.19, 0.71, 0.72), (0.29, 0.19, 0.5, 0.72), (0.29, 0.19, 0.71, 0.42)):
            canvas.rect(box, None, WHITE, 4)
        canvas.rect((0.25, 0.72, 0.75, 0.765), shade(colour, 0.55))
        canvas.rect((0.25, 0.72, 0.75, 0.75), trim)
    elif opening == "door":
        canvas.rect((0.27, 0.12, 0.73, 1), trim)
        canvas.glass((0.32, 0.16, 0.68, 0.27))
        canvas.rect((0.32, 0.29, 0.68, 0.97), (58, 44, 38))
        for left in (0.36, 0.52):
            for top in (0.34, 0.68):
                canvas.rect((left, top, left + 0.12, top + 0.24), (70, 54, 46), (36, 28, 24))
        canvas.oval((0.64, 0.62, 0.665, 0.645), (210, 180, 90))
    return canvas.weathered(0.02, 0.02)


def sign(words: str, colour: Colour, aspect: float) -> Image.Image:
    canvas = Canvas(round(96 * aspect), 96, colour)
    canvas.rect((0, 0, 1, 1), None, shade(colour, 0.7), 4)
    canvas.text((0.03, 0.14, 0.97, 0.84), words, ink_on(colour))
    return canvas.image


def stripes(colour: Colour) -> Image.Image:
    canvas = Canvas(32, 32, WHITE)
    canvas.rect((0, 0, 0.5, 1), colour)
    return canvas.image


def standing_sign(name: str, goods: str, colour: Colour) -> Image.Image:
    canvas = Canvas(192, 256, colour, name)
    canvas.text((0.04, 0.06, 0.96, 0.3), name, ink_on(colour))
    canvas.rect((0.08, 0.36, 0.92, 0.94), (238, 230, 212))
    shelves(canvas, (0.1, 0.38, 0.9, 0.92), goods, 3, 2)
    return canvas.image


def shop_front(words: str, goods: str, colour: Colour) -> Image.Image:
    """Two display windows with these words on them, and a door."""
    canvas = Canvas(768, 320, shade(colour, 0.8), words)
    for left, right in ((0.03, 0.4), (0.6, 0.97)):
        canvas.glass((left, 0.05, right, 0.72), (70, 62, 54))
        canvas.text((left + 0.02, 0.09, right - 0.02, 0.23), words, WHITE)
        shelves(canvas, (left + 0.01, 0.27, right - 0.01, 0.71), goods, 8, 3)
        canvas.rect((left, 0.05, right, 0.72), None, shade(colour, 0.45), 4)
        canvas.rect((left, 0.76, right, 0.96), colour, shade(colour, 0.55))
    canvas.rect((0.425, 0.05, 0.575, 1), shade(colour, 0.5))
    canvas.glass((0.44, 0.08, 0.56, 0.2))
    canvas.glass((0.44, 0.24, 0.56, 0.88))
    canvas.rect((0.465, 0.42, 0.535, 0.49), WHITE)
    canvas.text((0.467, 0.425, 0.533, 0.485), "OPEN", BLACK)
    canvas.rect((0.548, 0.54, 0.554, 0.68), STEEL)
    return canvas.image


def shelves(canvas: Canvas, box: Box, goods: str, across: int, down: int) -> None:
    width, height = (box[2] - box[0]) / across, (box[3] - box[1]) / down
    for row in range(down):
        top = box[1] + row * height
        for column in range(across):
            _item(canvas, goods, box[0] + column * width, top + 0.12 * height, width, 0.8 * height)
        canvas.rect((box[0], top + 0.92 * height, box[2], top + height), (196, 176, 144))


def _item(canvas: Canvas, goods: str, x: float, y: float, width: float, height: float) -> None:
    def part(left: float, top: float, right: float, bottom: float) -> Box:
        return x + left * width, y + top * height, x + right * width, y + bottom * height

    colour = canvas.any_colour()
    if goods == "loaves":
        canvas.oval(part(0.03, 0.35, 0.97, 1), shade((204, 146, 74), canvas.rng.uniform(0.8, 1.15)))
        for cut in (0.28, 0.47, 0.66):
            canvas.oval(part(cut, 0.45, cut + 0.07, 0.75), (244, 220, 170))
    elif goods == "books":
        for left in (0.0, 0.25, 0.5, 0.75):
            canvas.rect(part(left, canvas.rng.uniform(0, 0.3), left + 0.22, 1), shade(canvas.any_colour(), 0.8))
    elif goods in ("flowers", "fruit"):
        canvas.rect(part(0.2, 0.5, 0.8, 1), (52, 110, 50) if goods == "flowers" else WOOD)
        for left, top in canvas.rng.uniform(0, (0.72, 0.45), (9, 2)):
            canvas.oval(part(left, top, left + 0.28, top + 0.28), shade(colour, canvas.rng.uniform(0.8, 1.2)))
    elif goods == "bottles":
        canvas.rect(part(0.42, 0, 0.58, 0.4), colour)
        canvas.rect(part(0.26, 0.3, 0.74, 1), colour)
        canvas.rect(part(0.26, 0.55, 0.74, 0.75), WHITE)
    elif goods == "cups":
        canvas.oval(part(0.55, 0.5, 0.95, 0.85), STEEL)
        canvas.rect(part(0.15, 0.4, 0.72, 0.95), WHITE)
        canvas.oval(part(0.15, 0.32, 0.72, 0.48), (84, 52, 32))
    elif goods == "clothes":
        canvas.rect(part(0.04, 0.08, 0.96, 0.38), colour)
        canvas.rect(part(0.24, 0.08, 0.76, 0.95), colour)
    else:
        canvas.rect(part(0.12, canvas.rng.uniform(0.1, 0.4), 0.88, 1), colour)
        canvas.rect(part(0.24, 0.55, 0.76, 0.78), WHITE)
