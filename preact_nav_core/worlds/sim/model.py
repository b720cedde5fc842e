"""The town, its people and its animals as a MuJoCo model. MuJoCo only draws it: nothing here has physics."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from preact_nav_core.geometry import Image
from preact_nav_core.worlds.sim.animals import Animal
from preact_nav_core.worlds.sim.graphics import load_mujoco
from preact_nav_core.worlds.sim.meshes import Mesh, merge, mesh_of
from preact_nav_core.worlds.sim.people import Person
from preact_nav_core.worlds.sim.sketch import DARK, SHADOW, Colour, Facet, Picture, Piece

NEAR_M, FAR_M = 0.05, 150.0
_TILE_M = 10.0  # pieces are merged within a tile, so that tiles out of view can be skipped
_PALETTE = 32

_WORLD = """
<mujoco>
  <statistic extent="1"/>
  <visual>
    <global offwidth="{width}" offheight="{height}"/>
    <quality shadowsize="0" offsamples="0" numslices="8" numstacks="4" numquads="1"/>
    <map znear="{near}" zfar="{far}"/>
    <headlight diffuse="0.12 0.12 0.12" specular="0 0 0"/>
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="{sky}" rgb2="1 1 1" width="32" height="192"/>
    <material name="shadow" rgba="0 0 0 0.25" specular="0"/>
  </asset>
  <worldbody>
    <light directional="true" castshadow="false" specular="0 0 0"/>
    <camera fovy="{fovy}"/>
  </worldbody>
</mujoco>
"""


def compile_model(
    pieces: Sequence[Piece | Facet],
    people: Sequence[Person],
    animals: Sequence[Animal],
    size: tuple[int, int],
    fovy_deg: float,
    sky: Sequence[float],
) -> Any:
    """Each person is five mocap bodies: trunk, two legs, two arms. After them, each animal is one."""
    width, height = size
    sky_text = " ".join(map(str, sky))
    builder = _Builder(_WORLD.format(width=width, height=height, near=NEAR_M, far=FAR_M, fovy=fovy_deg, sky=sky_text))
    tiles: dict[tuple[int, ...], list[Piece | Facet]] = defaultdict(list)
    for piece in pieces:
        tiles[tuple(math.floor(axis_m / _TILE_M) for axis_m in piece.centre_m[:2])].append(piece)
    for tile in tiles.values():
        builder.attach(tile, [builder.spec.worldbody])
    for person in people:
        for part, copies in zip(person.figure(), (1, 2, 2), strict=True):
            builder.attach(part, [builder.spec.worldbody.add_body(mocap=True) for _ in range(copies)])
    for animal in animals:
        builder.attach(animal.figure(), [builder.spec.worldbody.add_body(mocap=True)])
    return builder.compile()


class _Builder:
    def __init__(self, xml: str) -> None:
        self._mujoco = load_mujoco()
        self.spec = self._mujoco.MjSpec.from_string(xml)
        self._colours: dict[Colour, int] = {}
        self._pictures: dict[Picture, str] = {}
        self._meshes = 0

    def attach(self, pieces: Sequence[Piece | Facet], bodies: list[Any]) -> None:
        by_material: dict[str, list[Mesh]] = defaultdict(list)
        dark: dict[Colour, list[Mesh]] = defaultdict(list)
        for piece in pieces:
            if isinstance(piece.paint, Picture):
                material, texel = self._pictures.setdefault(piece.paint, f"picture{len(self._pictures)}"), None
            elif piece.paint in DARK:
                dark[piece.paint].append(mesh_of(piece, (0.0, 0.0)))
                continue
            else:
                row, column = divmod(self._colours.setdefault(piece.paint, len(self._colours)), _PALETTE)
                material = "shadow" if piece.paint == SHADOW else "palette"
                texel = (column + 0.5) / _PALETTE, (row + 0.5) / _PALETTE
            by_material[material].append(mesh_of(piece, texel))
        for material, meshes in by_material.items():
            self._add_geoms(meshes, bodies, material=material)
        # Only these have a colour and no material, so they alone stay dark when depth is drawn without materials.
        for colour, meshes in dark.items():
            self._add_geoms(meshes, bodies, rgba=[*(channel / 255 for channel in colour), 1.0])

    def compile(self) -> Any:
        palette = np.zeros((_PALETTE**2, 3), np.uint8)
        palette[: len(self._colours)] = list(self._colours)
        self._add_material("palette", palette.reshape(_PALETTE, _PALETTE, 3))
        for picture, name in self._pictures.items():
            self._add_material(name, _drawn(picture))
        return self.spec.compile()

    def _add_geoms(self, meshes: list[Mesh], bodies: list[Any], **looks: object) -> None:
        name, kind = self._add_mesh(merge(meshes)), self._mujoco.mjtGeom.mjGEOM_MESH
        for body in bodies:
            body.add_geom(type=kind, meshname=name, contype=0, conaffinity=0, **looks)

    def _add_mesh(self, mesh: Mesh) -> str:
        self._meshes += 1
        faces = mesh.faces.ravel().tolist()
        self.spec.add_mesh(
            name=f"mesh{self._meshes}",
            uservert=mesh.vertices.ravel().tolist(),
            usernormal=mesh.normals.ravel().tolist(),
            usertexcoord=mesh.uv.ravel().tolist(),
            userface=faces,
            userfacetexcoord=faces,
            inertia=self._mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        return f"mesh{self._meshes}"

    def _add_material(self, name: str, image: Image) -> None:
        kind = self._mujoco.mjtTexture.mjTEXTURE_2D
        texture = self.spec.add_texture(name=name, type=kind, width=image.shape[1], height=image.shape[0], nchannel=3)
        texture.data = image.tobytes()
        material = self.spec.add_material(name=name, specular=0.0)
        material.textures[self._mujoco.mjtTextureRole.mjTEXROLE_RGB] = name


@lru_cache(maxsize=192)
def _drawn(picture: Picture) -> Image:
    return np.asarray(picture.draw(*picture.arguments))
