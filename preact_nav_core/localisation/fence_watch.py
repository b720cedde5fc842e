"""Keeps a geofence in place, and says when it must hold the robot."""

from typing import TYPE_CHECKING

from preact_nav_core.control.watchdogs import Fault
from preact_nav_core.errors import PreactError
from preact_nav_core.localisation.locator import Locator
from preact_nav_core.settings import Settings

if TYPE_CHECKING:
    from preact_nav_core.geometry.fence import Fence
    from preact_nav_core.localisation.geofence import Geofence

# It does not drive back by itself: it may be outside only because it is wrong about where it is.
OUTSIDE = Fault(
    "outside_geofence",
    "The robot is outside the geofence, or inside a keep-out zone. Check its localisation, or drive it back by hand.",
)


def load_geofence(settings: Settings) -> "Geofence | None":
    """A recording is not fenced."""
    if settings.ros.offline or not (settings.fence.keep_in or settings.fence.keep_out):
        return None
    from preact_nav_core.localisation.geofence import Geofence  # the follower starts sooner without Shapely

    return Geofence(settings)


def watch(geofence: "Geofence | None", locator: Locator) -> "tuple[Fence | None, Fault | None]":
    """The fence as it lies now, and why the robot may not move."""
    if geofence is None:
        return None, None
    try:
        fence = geofence.place(locator)
        return fence, None if fence.allows(locator.pose.position_m) else OUTSIDE
    except PreactError as error:
        return None, Fault("geofence_unplaced", str(error))
