"""How a named spot is tied to the map and the earth, and found again."""

from collections.abc import Sequence
from contextlib import suppress

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.geodesy import Anchor, InFrame, LatLon
from preact_nav_core.localisation.locator import Locator

_MAP_ERROR_M, _MAP_STRETCH = 2.0, 0.05  # of a map made by SLAM


def anchors_here(locator: Locator) -> tuple[list[Anchor], str]:
    """Those that outlast a restart, and why any is missing."""
    anchors: list[Anchor] = []
    problems, pose, settings = [], locator.pose, locator.settings
    if frame := settings.places.frame.lstrip("/"):
        try:
            if locator.tree.is_on_the_robot(frame):
                raise PreactError(f"The frame '{frame}' moves with the robot. Set places.frame to the map's.")
            x_m, y_m = locator.origin_of(frame).inverse().place(pose.position_m).tolist()
            anchors.append(InFrame(frame, round(x_m, 3), round(y_m, 3)))
        except PreactError as error:
            problems.append(str(error) if locator.tree.has(frame) else f"There is no frame '{frame}' on /tf.")
    try:
        anchors.append(locator.georeference(settings.gps.max_error_m).place_of(pose.position_m))
    except PreactError as error:
        problems.append(str(error))
    return anchors, " ".join(problems)


def best_anchor(name: str, anchors: Sequence[Anchor], locator: Locator) -> Anchor:
    """The map's, which is the finer, or else the earth's."""
    in_map = next((each for each in anchors if isinstance(each, InFrame)), None)
    on_earth = next((each for each in anchors if isinstance(each, LatLon)), None)
    if in_map and not (on_earth or locator.settings.places.frame):
        raise PreactError(
            f"The spot \"{name}\" was saved only in the frame '{in_map.frame}', but places.frame is empty. "
            "Go there, and name it again."
        )
    if not (in_map and on_earth):
        return anchors[0]
    if not (locator.settings.places.frame and locator.tree.has(in_map.frame)):
        return on_earth

    by_map_m = by_gps_m = allowed_m = 0.0
    with suppress(PreactError):  # without a fix there is nothing to check the map by
        found, position_m = locator.georeference(), locator.place(in_map).position_m
        by_map_m, by_gps_m = locator.pose.distance_to(position_m), found.place.distance_m(on_earth)
        allowed_m = found.error_m + locator.settings.gps.max_error_m + _MAP_ERROR_M + _MAP_STRETCH * by_gps_m
    if abs(by_map_m - by_gps_m) > allowed_m:
        raise PreactError(
            f"The spot \"{name}\" is {by_map_m:.0f} m away by the frame '{in_map.frame}', and {by_gps_m:.0f} m by GPS. "
            "Check the localisation. If the map has changed, name the spot again, or make places.frame empty."
        )
    return in_map
