"""RVL, the faster codec of `compressedDepth` (Wilson, "Fast Lossless Depth Image Compression", 2017).

After the width and height comes a stream of numbers: how many pixels are zero, how many are not, and then each of
those as its difference from the one before. This repeats to the end of the image.
"""

import struct

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.errors import PreactError

_SIZE = struct.Struct("<II")
_MOST_PIXELS = 1 << 24  # 4096x4096, so that a damaged size cannot take all memory
_MOST_DIGITS = 9  # of three bits each, to count that many pixels


def decode_rvl(data: NDArray[np.uint8]) -> NDArray[np.uint16]:
    width, height = _SIZE.unpack_from(data.data) if len(data) >= _SIZE.size else (0, 0)
    if not 0 < width * height <= _MOST_PIXELS:
        raise _damaged(f"its size is {width}x{height}")
    numbers = _numbers(data[_SIZE.size :])
    heads = _run_heads(numbers, width * height)
    runs = np.stack([heads, heads + 1], axis=1).ravel()
    lengths = numbers[runs]
    differences = np.delete(numbers[: runs[-1] + 1 + lengths[-1]], runs)
    is_measured = np.repeat(np.arange(len(runs)) % 2 == 1, lengths)
    pixels = np.zeros(width * height, np.uint16)
    pixels[is_measured] = np.cumsum((differences >> 1) ^ -(differences & 1))  # the lowest bit is the sign
    return pixels.reshape(height, width)


def _numbers(data: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Each is a row of nibbles, with three bits apiece, lowest first. The fourth bit says that another follows."""
    octets = data[: len(data) // 4 * 4].reshape(-1, 4)[:, ::-1].ravel()  # little-endian words, read from the top
    nibbles = np.stack([octets >> 4, octets & 15], axis=1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    digits = np.diff(ends, prepend=-1)
    if digits.max(initial=0) > _MOST_DIGITS:
        raise _damaged("it holds a number that is too long")
    numbers = nibbles[ends].astype(np.int32)
    longer, read = np.flatnonzero(digits > 1), 1
    while len(longer):
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - read] & 7
        read += 1
        longer = longer[digits[longer] > read]
    return numbers


def _run_heads(numbers: NDArray[np.int32], pixels: int) -> NDArray[np.intp]:
    """Where each pair of run lengths stands among the numbers."""
    heads, at, view = [], 0, numbers.data
    while pixels > 0 and at + 1 < len(view):
        heads.append(at)
        pixels -= view[at] + view[at + 1]
        at += 2 + view[at + 1]
    if pixels or at > len(view):
        raise _damaged("its data does not match its size")
    return np.array(heads, np.intp)


def _damaged(why: str) -> PreactError:
    return PreactError(f"An rvl depth image is damaged: {why}. Check its publisher, or set its format to png.")
