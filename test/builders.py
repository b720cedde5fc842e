"""Small inputs for tests."""

import numpy as np

from preact_nav_core.geometry import Action, Camera, Mount, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.observation import Frame, Observation, Percept
from preact_nav_core.perception.measurement import Measurement

CAMERA = Camera.from_fov(160, 90, 90, Mount(height_m=0.8, pitch_rad=0.15))
ORIGIN = Pose()


def frame(stamp_s=0.0, pose=ORIGIN, rgb=None, camera=CAMERA, **ranges):
    if rgb is None:
        rgb = np.random.default_rng(round(stamp_s * 1000)).integers(0, 256, (camera.height, camera.width, 3), np.uint8)
    return Frame(stamp_s, pose, rgb, camera.resized(rgb.shape[1], rgb.shape[0]), **ranges)


def observation(*frames, between=()):
    frames = frames or (frame(),)
    return Observation(frames, Percept(Blind().measure(frames[-1]).free_space), tuple(between))


def action_to(right_m, forward_m, pose=ORIGIN, stamp_s=0.0):
    return Action.along(np.array([[0.0, 0.0], [right_m, forward_m]]), pose, stamp_s)


class Blind:
    """Perception that measures nothing, for tests of other parts."""

    def reset(self):
        pass

    def measure(self, frame, search=None):
        return Measurement(FreeSpace.unknown(4.0, frame.pose, frame.stamp_s))
