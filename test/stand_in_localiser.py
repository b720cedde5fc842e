"""What a localiser, a GPS receiver and a pan-tilt head publish beside the stand-in robot."""

import math

from geometry_msgs.msg import TransformStamped
from outdoors import SITE
from sensor_msgs.msg import NavSatFix, NavSatStatus
from tf2_msgs.msg import TFMessage

from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.settings import Settings
from preact_nav_ros import convert
from preact_nav_ros.topics import STATE

ANTENNA_M = (-0.4, 0.0)
HEAD_HEIGHT_M, TILTS_PER_S = 0.6, 0.3


def tilt_rad(stamp_s):
    return 0.3 + 0.2 * math.sin(math.tau * TILTS_PER_S * stamp_s)


class StandInLocaliser:
    """`in_map` and `on_earth` are where the odometry frame lies in each. None is silence."""

    def __init__(self, robot):
        self._robot, node = robot, robot.node
        self.in_map = self.on_earth = None
        self.has_fix, self.is_nodding = True, False
        self._tf, self._fixes = (
            node.create_publisher(TFMessage, "tf", 100),
            node.create_publisher(NavSatFix, "gps/fix", 5),
        )
        antenna = self._link("base_link", "gps", Mount(*ANTENNA_M, 1.0), 0.0)
        node.create_publisher(TFMessage, "tf_static", STATE).publish(TFMessage(transforms=[antenna]))
        node.create_timer(0.05, self._publish)

    @property
    def pose(self):
        return Pose(self._robot.x, self._robot.y, self._robot.yaw)

    def _publish(self):
        now_s = self._robot.node.get_clock().now().nanoseconds / 1e9
        links = [self._link("odom", "base_link", _mount(self.pose), now_s)]
        if self.in_map:
            links.append(self._link("map", "odom", _mount(self.in_map), now_s + 1.0))  # dated ahead, as by AMCL
        head = Mount(height_m=HEAD_HEIGHT_M, pitch_rad=tilt_rad(now_s)) if self.is_nodding else Settings().camera.mount
        links.append(self._link("base_link", "camera", head, now_s))
        self._tf.publish(TFMessage(transforms=links))
        if self.on_earth:
            place = SITE.moved(*self.on_earth.compose(self.pose).place(ANTENNA_M))
            fix = NavSatFix(
                header=convert.header(now_s, "gps"), latitude=place.latitude_deg, longitude=place.longitude_deg
            )
            fix.status.status = NavSatStatus.STATUS_GBAS_FIX if self.has_fix else NavSatStatus.STATUS_NO_FIX
            fix.position_covariance_type = NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN
            fix.position_covariance[[0, 4, 8]] = 0.1**2
            self._fixes.publish(fix)

    def _link(self, parent, child, mount, stamp_s):
        transform = convert.mount_to(mount, optical=False)
        return TransformStamped(header=convert.header(stamp_s, parent), child_frame_id=child, transform=transform)


def _mount(pose):
    return Mount(pose.x_m, pose.y_m, 0.0, yaw_rad=pose.yaw_rad)
