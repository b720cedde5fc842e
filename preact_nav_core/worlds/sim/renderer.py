"""The camera's view of a scenario. Use a renderer only from the thread that made it."""

import atexit
import math
import weakref
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image
from preact_nav_core.worlds.sim.animals import Animal
from preact_nav_core.worlds.sim.body import Stance
from preact_nav_core.worlds.sim.graphics import load_mujoco, open_context
from preact_nav_core.worlds.sim.model import FAR_M, NEAR_M, compile_model
from preact_nav_core.worlds.sim.people import HIP_M, SHOULDER_M, Person
from preact_nav_core.worlds.sim.sketch import Facet, Piece
from preact_nav_core.worlds.sim.task import Scenario

# Sunlight, light from the sky, and the sky's colour: noon, haze, overcast, evening.
_WEATHERS = (
    ((0.46, 0.44, 0.38), (0.66, 0.67, 0.7), (0.15, 0.42, 0.92)),
    ((0.36, 0.35, 0.32), (0.7, 0.7, 0.71), (0.38, 0.56, 0.86)),
    ((0.16, 0.16, 0.17), (0.7, 0.71, 0.74), (0.52, 0.55, 0.62)),
    ((0.5, 0.39, 0.26), (0.56, 0.55, 0.58), (0.36, 0.42, 0.72)),
)
_CLOUD_PERIOD_S = 70.0
# Trunk, legs and arms: how far left and how high each is hinged, and how it swings with the stride.
_JOINTS = (
    (0.0, 0.0, 0.0),
    (0.09, HIP_M, 1.0),
    (-0.09, HIP_M, -1.0),
    (0.22, SHOULDER_M, -0.8),
    (-0.22, SHOULDER_M, 0.8),
)
_HIDDEN_GROUP = 5
_DARKEST_GREY = 52  # without materials, dark paints have a red of under 40 and the rest of over 65


class Renderer:
    def __init__(self, scenario: Scenario, people: Sequence[Person], animals: Sequence[Animal], camera: Camera) -> None:
        self._mujoco = mujoco = load_mujoco()
        self._gl = open_context()
        self.people, self._camera = people, camera
        self.mount = camera.mount
        self.animals, self._terrain = animals, scenario.terrain
        fine = _finer(camera)
        self._sun, ambient, sky = _WEATHERS[scenario.seed % len(_WEATHERS)]
        fovy_deg = math.degrees(2 * math.atan(camera.height / 2 / camera.fy))
        pieces: list[Piece | Facet] = [*scenario.town.pieces, *scenario.terrain.facets]
        self._model = model = compile_model(pieces, people, animals, (fine.width, fine.height), fovy_deg, sky)
        model.vis.headlight.ambient[:] = ambient
        model.light_dir[0] = 0.66 * math.cos(scenario.seed + 1), 0.66 * math.sin(scenario.seed + 1), -0.75
        self._materials = model.geom_matid.copy()
        self._data = mujoco.MjData(model)
        self._scene, self._options, self._view = (
            mujoco.MjvScene(model, model.ngeom),
            mujoco.MjvOption(),
            mujoco.MjvCamera(),
        )
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self.close = weakref.finalize(self, _free, self._gl, self._context)
        atexit.register(self.close)  # registered after MuJoCo's own handler, so it runs while EGL is still up

    def colour(self, stance: Stance, time_s: float, smaller: Camera | None = None) -> Image:
        camera = smaller or self._camera
        fine, size = _finer(camera), (camera.width, camera.height)
        cloud = 0.7 + 0.3 * math.cos(math.tau * time_s / _CLOUD_PERIOD_S)
        self._model.light_diffuse[0] = np.multiply(self._sun, cloud)
        rgb = np.empty((fine.height, fine.width, 3), np.uint8)
        self._draw(fine, stance, FAR_M, textured=True)
        self._mujoco.mjr_readPixels(rgb, None, self._viewport(fine), self._context)
        return np.asarray(cv2.resize(cv2.flip(rgb, 0), size, interpolation=cv2.INTER_AREA), np.uint8)

    def depth(self, camera: Camera, stance: Stance, reach_m: float) -> Floats:
        """For the camera or a smaller copy of it. Infinite beyond `reach_m`, and NaN on dark things."""
        buffer = np.empty((camera.height, camera.width), np.float32)
        self._draw(camera, stance, reach_m, textured=False)
        dark_in_view = (self._model.geom_group[self._materials < 0] != _HIDDEN_GROUP).any()
        greys = np.empty((camera.height, camera.width, 3), np.uint8) if dark_in_view else None
        self._mujoco.mjr_readPixels(greys, buffer, self._viewport(camera), self._context)
        depth_m: Floats = NEAR_M * FAR_M / (NEAR_M + buffer[::-1] * (FAR_M - NEAR_M))
        beyond = depth_m >= reach_m
        if greys is not None:
            depth_m[greys[::-1, :, 0] < _DARKEST_GREY] = np.nan
        depth_m[beyond] = np.inf
        return depth_m

    def _viewport(self, camera: Camera) -> Any:
        return self._mujoco.MjrRect(0, 0, camera.width, camera.height)

    def _draw(self, camera: Camera, stance: Stance, reach_m: float, *, textured: bool) -> None:
        mujoco, model, data, scene = self._mujoco, self._model, self._data, self._scene
        self._pose_figures()
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        town_from_local = stance.town_from_local
        optical = town_from_local @ self.mount.local_from_optical
        data.cam_xpos[0] = town_from_local @ self.mount.position_m + stance.origin_m
        data.cam_xmat[0] = (optical * [1, -1, -1]).ravel()

        # MuJoCo draws every geom that it is given, in view or not.
        offsets_m = (data.geom_xpos - data.cam_xpos[0]) @ optical
        half_rad = camera.horizontal_fov_rad / 2
        outside_m = np.abs(offsets_m[:, 0]) * math.cos(half_rad) - offsets_m[:, 2] * math.sin(half_rad)
        beyond_m = offsets_m[:, 2] - reach_m
        model.geom_group[:] = _HIDDEN_GROUP * (np.maximum(outside_m, beyond_m) > model.geom_rbound)
        model.geom_matid[:] = self._materials if textured else -1
        mujoco.mjv_updateScene(model, data, self._options, None, self._view, mujoco.mjtCatBit.mjCAT_ALL, scene)
        scene.flags[mujoco.mjtRndFlag.mjRND_SKYBOX] = textured

        self._gl.make_current()
        mujoco.mjr_render(self._viewport(camera), scene, self._context)

    def _pose_figures(self) -> None:
        figures: list[Person | Animal] = [*self.people, *self.animals]
        if not figures:
            return
        places_m = np.array([figure.position_m for figure in figures])
        feet_m = np.column_stack([places_m, self._terrain.height_m(places_m)]).tolist()
        positions_m, turns = [], []
        for figure, (x_m, y_m, z_m) in zip(figures, feet_m, strict=True):
            yaw_rad = figure.yaw_rad
            joints, stride_rad = (_JOINTS, figure.stride_rad) if isinstance(figure, Person) else (_JOINTS[:1], 0.0)
            for left_m, up_m, swing in joints:
                positions_m.append((x_m - left_m * math.sin(yaw_rad), y_m + left_m * math.cos(yaw_rad), z_m + up_m))
                turns.append(_quaternion(yaw_rad, swing * stride_rad))
        self._data.mocap_pos[:] = positions_m
        self._data.mocap_quat[:] = turns


def _finer(camera: Camera) -> Camera:
    """Colour is drawn larger and shrunk, to smooth its edges. Multisampling would shift the depth as well."""
    return camera.resized(camera.width * 3 // 2, camera.height * 3 // 2)


def _quaternion(yaw_rad: float, pitch_rad: float) -> tuple[float, float, float, float]:
    """In MuJoCo's order: w, x, y, z."""
    cos_yaw, sin_yaw = math.cos(yaw_rad / 2), math.sin(yaw_rad / 2)
    cos_pitch, sin_pitch = math.cos(pitch_rad / 2), math.sin(pitch_rad / 2)
    return cos_yaw * cos_pitch, -sin_yaw * sin_pitch, cos_yaw * sin_pitch, sin_yaw * cos_pitch


def _free(gl: Any, context: Any) -> None:
    """Left to itself, MuJoCo would free its buffers in whichever OpenGL context is current: another world's."""
    gl.make_current()
    context.free()
    gl.free()
