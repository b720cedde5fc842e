"""Pieces as triangles. Many are merged into one mesh, because a software renderer pays for each draw call."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats
from preact_nav_core.worlds.sim.sketch import Facet, Piece, Shape

_TURNS = [np.linalg.matrix_power(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), turns) for turns in range(4)]
_SIDES = 10


class Mesh(NamedTuple):
    vertices: Floats
    normals: Floats
    uv: Floats
    faces: NDArray[np.intp]


def merge(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    vertices, normals, uv, _ = (np.concatenate(parts) for parts in zip(*meshes, strict=True))
    faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)])
    return Mesh(vertices, normals, uv, faces)


def mesh_of(piece: Piece | Facet, texel: tuple[float, float] | None) -> Mesh:
    """`texel` is where a plain colour lies in the palette."""
    if isinstance(piece, Facet):
        return _quad(piece.corners_m)._replace(uv=piece.uv if texel is None else np.tile(texel, (4, 1)))
    unit, turn, size_m = _unit(piece.shape), _TURNS[piece.quarter_turns].T, np.array(piece.size_m)
    # Pictures repeat upwards from their lower edge.
    uv = (unit.uv - [0, 1]) * piece.repeats + [0, 1] if texel is None else np.broadcast_to(texel, unit.uv.shape)
    normals = unit.normals / np.maximum(size_m, 1e-3)
    return Mesh(unit.vertices * size_m @ turn + piece.centre_m, normals @ turn, uv, unit.faces)


@cache
def _unit(shape: Shape) -> Mesh:
    """The shape within a unit cube round the origin."""
    if shape == "panel":
        return _quad(np.array([[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]]) / 2)
    if shape == "floor":
        return _quad(np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 2)
    if shape in ("box", "taper"):
        low = np.array([[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1]]) / 2
        high = low * ([1, 1, -1] if shape == "box" else [0.6, 0.76, -1])
        walls = [np.array([low[i - 1], low[i], high[i], high[i - 1]]) for i in range(4)]
        return merge([_quad(corners) for corners in (*walls, high, low[::-1])])
    if shape == "roller":
        upright, lay = _unit("column"), np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
        return upright._replace(vertices=upright.vertices @ lay, normals=upright.normals @ lay)
    if shape == "ball":
        return _lathe([(np.cos(a) / 2, np.sin(a) / 2, a) for a in np.linspace(-np.pi / 2, np.pi / 2, 7)])
    if shape == "cone":
        return _lathe([(0.5, -0.5, 0.5), (0.04, 0.5, 0.5)])
    up = np.pi / 2
    if shape == "disc":
        return _lathe([(0.5, 0, up), (0, 0, up)], 2 * _SIDES)
    rings = ([(0, -0.5, -up), (0.5, -0.5, -up)], [(0.5, -0.5, 0), (0.5, 0.5, 0)], [(0.5, 0.5, up), (0, 0.5, up)])
    return merge([_lathe(profile) for profile in rings])


def _quad(corners: Floats) -> Mesh:
    normal = np.cross(corners[1] - corners[0], corners[3] - corners[0])
    uv = np.array([[0.0, 1], [1, 1], [1, 0], [0, 0]])
    return Mesh(corners, np.tile(normal, (4, 1)), uv, np.array([[0, 1, 2], [0, 2, 3]]))


def _lathe(profile: Sequence[tuple[float, float, float]], sides: int = _SIDES) -> Mesh:
    """Spins (radius, height, elevation of the normal) about the z axis."""
    radius, height, tilt = np.array(profile).T[..., None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)

    def spun(out: Floats, up: Floats) -> Floats:
        return np.stack(np.broadcast_arrays(out * np.cos(angle), out * np.sin(angle), up), axis=-1).reshape(-1, 3)

    uv = np.stack(np.broadcast_arrays(angle / np.pi, 0.5 - height), axis=-1).reshape(-1, 2)
    first = (np.arange(len(profile) - 1)[:, None] * (sides + 1) + np.arange(sides)).reshape(-1, 1)
    faces = np.concatenate([first + np.array(steps) for steps in ([0, 1, sides + 2], [0, sides + 2, sides + 1])])
    return Mesh(spun(radius, height), spun(np.cos(tilt), np.sin(tilt)), uv, faces)
