"""Other surfaces and light for a rendered street, so that a head cannot learn our town's look.

A real pavement may be of the same asphalt as its road. Only its kerb, and where it lies, tell the two apart.
"""

import cv2
import numpy as np

from preact_nav_core.worlds.sim import textures

TILE_M = 3.0


def tone(rng, least, most):
    return tuple(np.clip(rng.uniform(least, most) * (1 + rng.normal(0, 0.035, 3)), 0, 255).astype(int).tolist())


def asphalt(rng, colour):
    canvas = textures.Canvas(256, 256, colour, rng.integers(10**6))
    for _ in range(rng.integers(3)):  # repairs
        left, top = rng.uniform(0, 0.6, 2)
        box = left, top, left + rng.uniform(0.05, 0.4), top + rng.uniform(0.05, 0.4)
        canvas.rect(box, textures.shade(colour, rng.uniform(0.85, 1.15)))
    return np.asarray(canvas.weathered(rng.uniform(0.01, 0.1), rng.uniform(0.01, 0.05)))


def paving(rng, colour):
    warmth = rng.choice([0.0, 0.0, 0.08, 0.2])
    colour = tuple(np.clip(np.multiply(colour, (1 + warmth, 1, 1 - warmth)), 0, 255).astype(int).tolist())
    canvas = textures.Canvas(384, 384, colour, rng.integers(10**6))
    across = int(rng.choice([2, 4, 6, 8, 14, 24]))
    joint = textures.shade(colour, rng.uniform(0.55, 0.95))
    canvas.courses(colour, across, across * int(rng.choice([1, 2])), joint, rng.uniform(0.01, 0.08))
    return np.asarray(canvas.weathered(rng.uniform(0.01, 0.07), rng.uniform(0.01, 0.06)))


def grass(rng):
    colour = tuple(int(each) for each in rng.uniform(0.6, 1.4) * np.array([rng.uniform(60, 110), 110, 50]))
    return np.asarray(textures.Canvas(128, 128, colour, rng.integers(10**6)).weathered(0.3, 0.12))


def laid(tile, places_m, ranges_m, tile_m=TILE_M):
    """The tile as it is seen at these places. Far off it fades to its mean, as it would through a lens."""
    pixels = (places_m / tile_m % 1 * tile.shape[0]).astype(np.float32)
    seen = cv2.remap(tile, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    sharpness = np.clip(6 / np.maximum(ranges_m, 1e-3), 0, 1)[..., None] ** 2
    return sharpness * seen + (1 - sharpness) * tile.mean(axis=(0, 1))


def noise(rng, places_m, size_m):
    """Smooth, with a spread of about 1."""
    pixels = (places_m / size_m % 64).astype(np.float32)
    field = rng.normal(0, 1, (64, 64)).astype(np.float32)
    return cv2.remap(field, pixels, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)


def shade(rng, places_m):
    """Stains, and sometimes the shadows of houses and trees."""
    gain = 1 + rng.uniform(0, 0.07) * noise(rng, places_m, 2.0) + rng.uniform(0, 0.04) * noise(rng, places_m, 0.3)
    if rng.random() < 0.35:
        field = noise(rng, places_m, rng.uniform(2, 8)) + rng.uniform(0, 0.6) * noise(rng, places_m, 0.3)
        gain *= 1 - rng.uniform(0.3, 0.65) * np.clip(6 * field, 0, 1)
    return gain[..., None]


def photographed(rng, rgb):
    """Through a cheap camera, in any light."""
    levels = np.clip(rgb / 255, 0, 1)
    grey = levels.mean(axis=-1, keepdims=True)
    levels = np.clip(grey + rng.uniform(0.3, 1.1) * (levels - grey), 0, 1) ** rng.uniform(0.7, 1.6)
    levels *= rng.uniform(0.45, 1.35) * (1 + rng.normal(0, 0.03, 3))
    scale = rng.uniform(0.35, 1.0)
    small = cv2.resize(levels.astype(np.float32), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = (255 * (small + rng.normal(0, rng.uniform(0, 0.012), small.shape))).clip(0, 255).astype(np.uint8)
    _, packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 98))])
    return cv2.imdecode(packed, cv2.IMREAD_COLOR)
