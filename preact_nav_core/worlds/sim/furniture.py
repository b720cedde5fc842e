"""What else stands in a street. Each thing is drawn round its middle, with its front towards -y."""

from collections.abc import Sequence

from numpy.random import Generator

from preact_nav_core.worlds.sim.sketch import Pen, Picture
from preact_nav_core.worlds.sim.textures import BLACK, COLOURS, IRON, STEEL, WHITE, WOOD, foliage, shade, sign, stripes

KERB_M = 0.12
_LEAVES = ((78, 128, 52), (104, 140, 56))
_CAR_PAINTS = ((232, 232, 230), (168, 172, 178), (36, 38, 44), (98, 104, 112), (140, 30, 34), (36, 62, 120))
_WINDSCREEN = (44, 58, 72)


def pick[T](rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def shuffled[T](rng: Generator, choices: Sequence[T]) -> list[T]:
    return [choices[index] for index in rng.permutation(len(choices)).tolist()]


def tree(pen: Pen, rng: Generator) -> None:
    pen.column((0, 0, 0), 0.26, 3.6, (92, 72, 54))
    pen.add("floor", (0, 0, 0.004), (0.7, 0.7, 0), (88, 74, 60))
    leaves = Picture(foliage, (pick(rng, _LEAVES),))
    for x, y, z, size in rng.uniform((-0.9, -0.5, 3.0, 1.5), (0.9, 0.9, 4.4, 2.3), (6, 4)):
        pen.add("ball", (x, y, z), (size, size, 0.85 * size), leaves)


def lamp(pen: Pen, rng: Generator) -> None:
    pen.column((0, 0, 0), 0.2, 0.9, IRON)
    pen.column((0, 0, 0.9), 0.1, 3.6, IRON)
    pen.box((0, 0, 4.5), (0.26, 0.26, 0.36), (250, 240, 200))
    pen.add("cone", (0, 0, 4.86), (0.55, 0.55, 0.22), IRON)
    pen.shadow(0.4, 0.4)


def bench(pen: Pen, rng: Generator) -> None:
    for slat in range(3):
        pen.box((0, -0.18 + 0.15 * slat, 0.42), (1.6, 0.13, 0.04), WOOD)
        pen.box((0, 0.23, 0.52 + 0.13 * slat), (1.6, 0.04, 0.1), WOOD)
    for x in (-0.7, 0.7):
        pen.box((x, -0.18, 0), (0.06, 0.06, 0.42), IRON)
        pen.box((x, 0.27, 0), (0.06, 0.05, 0.88), IRON)
    pen.shadow(1.9, 0.75)


def litter_bin(pen: Pen, rng: Generator) -> None:
    pen.column((0, 0, 0), 0.48, 0.85, (40, 50, 46))
    pen.column((0, 0, 0.62), 0.49, 0.05, (190, 160, 80))
    pen.add("ball", (0, 0, 0.72), (0.5, 0.5, 0.28), BLACK)
    pen.shadow(0.72, 0.72)


def bollards(pen: Pen, rng: Generator) -> None:
    for x in (-1.0, 0.0, 1.0):
        pen.column((x, 0.1, 0), 0.14, 0.9, IRON)
        pen.column((x, 0.1, 0.72), 0.15, 0.07, WHITE)


def planter(pen: Pen, rng: Generator, length_m: float = 1.3) -> None:
    pen.box((0, 0, 0), (length_m, 0.6, 0.42), (150, 144, 134))
    bushes = max(round(length_m / 0.45), 1)
    for bush in range(bushes):
        base = (length_m * ((bush + 0.5) / bushes - 0.5), 0, 0.3)
        pen.add("ball", base, (0.52, 0.52, rng.uniform(0.45, 0.65)), Picture(foliage, (_LEAVES[0],)))


def car(pen: Pen, rng: Generator) -> None:
    paint, road = pick(rng, _CAR_PAINTS), -KERB_M
    pen.add("taper", (0, 0, road + 0.76), (3.0, 1.68, 0.62), _WINDSCREEN)
    pen.box((0, 0, road + 0.22), (4.1, 1.7, 0.46), paint)
    pen.add("roller", (0, 0, road + 0.44), (4.1, 1.69, 0.48), paint)
    pen.box((0, 0, road + 1.37), (1.84, 1.3, 0.05), paint)
    pen.add("taper", (0, 0, road + 0.76), (0.16, 1.7, 0.62), paint)
    pen.box((0, 0, road + 0.2), (4.2, 1.62, 0.16), shade(paint, 0.45))
    for end, light in ((1, (250, 246, 220)), (-1, (190, 24, 24))):
        pen.box((2.1 * end, 0, road + 0.36), (0.02, 0.48, 0.11), WHITE)
        for side in (-1, 1):
            pen.add("roller", (1.3 * end, 0.77 * side, road), (0.64, 0.22, 0.64), BLACK)
            pen.add("roller", (1.3 * end, 0.78 * side, road + 0.14), (0.36, 0.22, 0.36), STEEL)
            pen.box((2.04 * end, 0.62 * side, road + 0.52), (0.05, 0.34, 0.13), light)
    pen.shadow(4.9, 2.1, road)


def closure(pen: Pen, width_m: float) -> None:
    """Barriers across a whole pavement, which runs along y here."""
    red = COLOURS["red"]
    for y in (-0.9, 0.9):
        fence = pen.at(0, y)
        for z in (0.25, 0.85):
            fence.box((0, 0, z), (width_m, 0.05, 0.2), WHITE)
            for side in (0, 2):
                fence.at(0, 0, side).panel((0, -0.025, z), width_m, 0.2, Picture(stripes, (red,)), 0.6)
        for x in (-0.48, 0.0, 0.48):
            fence.box((x * width_m, 0, 0), (0.07, 0.04, 1.1), STEEL)
            fence.box((x * width_m, 0, 0), (0.14, 0.4, 0.1), BLACK)
        fence.box((0, 0, 1.08), (1.9, 0.04, 0.38), red)
        fence.wrap(1.08, (1.9, 0.04, 0.38), Picture(sign, ("FOOTPATH CLOSED", red, 5.0)), (0, 2))
    pen.add("cone", (0.3, 0, 0), (1.4, 1.3, 0.55), (124, 98, 70))
    pen.add("cone", (-1.1, 0, 0), (0.36, 0.36, 0.7), COLOURS["orange"])
