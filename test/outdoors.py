"""A robot with exact truth and a GPS receiver, for the real `Locator` to place."""

import json
import math
from types import SimpleNamespace

import numpy as np

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.geodesy import LatLon
from preact_nav_core.localisation.locator import Locator
from preact_nav_core.messages.links import Sample
from preact_nav_core.messages.tree import TransformTree
from preact_nav_core.settings import Settings

SITE = LatLon(60.39, 5.32)


def write_boxes(path, *boxes_m, site=None):
    """As GeoJSON. Each is (west, south, east, north), and is given in degrees if there is a site to measure from."""
    features = []
    for west, south, east, north in boxes_m:
        ring = [(west, south), (east, south), (east, north), (west, north), (west, south)]
        if site:
            ring = [(place.longitude_deg, place.latitude_deg) for place in (site.moved(*each) for each in ring)]
        features.append({"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return str(path)


def header(stamp_s, frame):
    return SimpleNamespace(stamp=SimpleNamespace(sec=stamp_s, nanosec=0), frame_id=frame)


class Outdoors:
    """`truth` is east and north of the site. The odometry starts at its own origin."""

    def __init__(self, heading_rad=2.0, sigma_m=0.02, seed=0, site=SITE, **changes):
        self.settings, self.site, self.sigma_m = Settings().changed(changes), site, sigma_m
        self.truth, self.pose, self.pose_stamp_s = Pose(yaw_rad=heading_rad), Pose(), 100.0
        self.antenna_m, self.bias_m, self.drift_rad_per_m = (0.0, 0.0), np.zeros(2), 0.0
        self.imu, self._rng = None, np.random.default_rng(seed)
        self.tree = TransformTree(self.settings, self.pose_at)
        self.locator = Locator(self.settings, self)

    def pose_at(self, stamp_s):
        return self.pose if abs(stamp_s - self.pose_stamp_s) < 0.5 else None

    def nearest(self, name, stamp_s):
        return SimpleNamespace(stamp_s=stamp_s, read=lambda: self.imu)

    def link(self, parent, child, pose):
        turn = (0, 0, math.sin(pose.yaw_rad / 2), math.cos(pose.yaw_rad / 2))
        self.tree.links.add(parent, child, Sample(self.pose_stamp_s, (pose.x_m, pose.y_m, 0, *turn)))

    def fix(self, status=0, covariance_type=2, place=None, late_s=0.0):
        """Half of its variance wanders, over a minute or so, and half is new each time."""
        part_m = self.sigma_m / math.sqrt(2)
        self.bias_m = 0.997 * self.bias_m + self._rng.normal(0, part_m * math.sqrt(1 - 0.997**2), 2)
        error_m = self.bias_m + self._rng.normal(0, part_m, 2)
        place = place or self.site.moved(*(self.truth.place(self.antenna_m) + error_m))
        message = SimpleNamespace(
            header=header(self.pose_stamp_s - late_s, "gps"),
            status=SimpleNamespace(status=status),
            latitude=place.latitude_deg,
            longitude=place.longitude_deg,
            position_covariance=np.eye(3).ravel() * self.sigma_m**2,
            position_covariance_type=covariance_type,
        )
        self.locator.add_fix(message)

    def drive(self, distance_m, left_rad=0.0, **fix):
        """At 0.5 m/s, with five fixes a second."""
        for _ in range(steps := max(round(distance_m / 0.1), 1)):
            step = Pose(distance_m / steps, 0, left_rad / steps)
            self.truth, self.pose_stamp_s = self.truth.compose(step), self.pose_stamp_s + 0.2
            self.pose = self.pose.compose(step).compose(Pose(yaw_rad=self.drift_rad_per_m * step.x_m))
            self.fix(**fix)

    def true_position_m(self, odometry_m):
        return self.truth.compose(self.pose.inverse()).place(odometry_m)
