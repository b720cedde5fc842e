"""Settings of the ROS graph."""

from typing import Literal

from pydantic import Field

from preact_nav_core.settings.section import Section


class RosSettings(Section):
    autostart: bool = True
    """Each node configures and activates itself. Turn it off under a lifecycle manager."""
    image_transport: Literal["auto", "raw", "compressed"] = "auto"
    """Which topics to read colour and depth from. `auto` takes the raw ones if they are published."""
    replan_m: float = Field(default=2.0, gt=0, le=20)
    """Longest stretch driven before the next decision starts."""
    think_while_driving: bool = True
    """Start the next decision before the current path ends."""
    offline: bool = False
    """The world is a recording that waits for each action. `up replay` sets this."""
    policy_deadline_s: float = Field(default=20.0, gt=0, le=3600)
    """Longest wait for the policy's answer."""
    sandbox_deadline_s: float = Field(default=120.0, gt=0, le=3600)
    """Longest wait for a preview."""


class WatchdogSettings(Section):
    camera_timeout_s: float = Field(default=1.0, gt=0, le=10)
    """The robot stands still while the newest image is older than this."""
    odom_timeout_s: float = Field(default=0.5, gt=0, le=10)
    """The same for odometry."""
    range_timeout_s: float = Field(default=0.5, gt=0, le=10)
    """The same for the depth image or scan that `guard.range_source` names."""
    node_timeout_s: float = Field(default=0.5, ge=0.2, le=10)
    """The same for the heartbeats of the harness and the policy."""
    transform_timeout_s: float = Field(default=2.0, gt=0, le=3600)
    """A transform on `/tf` that is older than this places no goal, path, fence or joint."""
    frozen_s: float = Field(default=0.6, gt=0, le=10)
    """A picture that stays the same for this long while the robot moves is frozen."""
    stall_s: float = Field(default=1.5, gt=0, le=30)
    """The wheels are stalled when commands move nothing for this long."""
    max_jump_m: float = Field(default=0.3, gt=0, le=10)
    """Largest step between odometry messages, beyond what driving explains."""
    max_jump_deg: float = Field(default=25.0, gt=0, le=180)
    """The same for heading."""
    path_max_age_s: float = Field(default=2.0, gt=0, le=60)
    """A path that arrives older than this is refused."""
    path_timeout_s: float = Field(default=10.0, gt=0, le=600)
    """A path is dropped after this long without progress."""
    unplaced_goal_s: float = Field(default=30.0, gt=0, le=3600)
    """The robot waits this long for the transform or the fix that places its goal, and then abandons it."""
    give_up_s: float = Field(default=5.0, gt=0, le=3600)
    """The goal is abandoned when an input or a node stays faulty for this long."""
