"""From the map to one decision's plan."""

from preact_nav_core.geometry import Pose
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Goal
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.planning.glance import Glances
from preact_nav_core.planning.guidance import Guidance
from preact_nav_core.planning.kerb_line import find_kerb_line
from preact_nav_core.planning.plan import Plan
from preact_nav_core.planning.routes import Routes
from preact_nav_core.planning.targets import TargetChooser
from preact_nav_core.settings import Settings


def make_plan(settings: Settings, goal: Goal, guidance: Guidance, pose: Pose, known: Map, last: Plan | None) -> Plan:
    """Its route and target stay close to those of `last`, unless others are clearly better."""
    space = known.costmap.seen_from(pose)
    kerb = find_kerb_line(space, last.kerb if last else None)
    if kerb:
        space = kerb.with_crossings_open(space, known.costmap.seen_close(pose))
    clearance = Clearance(known.costmap.fenced(space), settings)
    last_route_m = pose.to_local(last.pose.to_world(last.route_m)) if last else None
    routes = Routes(clearance, last_route_m, kerb)

    chooser = TargetChooser(settings, goal, guidance, pose, routes, last.target if last else None)
    sightings, lane = known.places.sightings, guidance.lane
    glances = (last.glances if last else Glances()).noting(pose, lane, known.places)
    can_glance = guidance.steers_the_camera and settings.harness.memory  # or it would not know that it has looked
    look_rad = glances.at_place_rad(pose, known.places) if can_glance else None
    if target := chooser.goal_target(sightings):
        is_sure = target.kind == "position" or (
            sightings[0].is_sure and sightings[0].probability >= settings.harness.stop_threshold
        )
        leads = guidance.steers_the_camera or target.kind == "position"
        return Plan(pose, clearance, [target], kerb, glances, None if is_sure else look_rad, leads=leads)

    searched = known.costmap.searched(pose)
    if can_glance and lane:
        look_rad = look_rad or glances.along_rad(lane, space, searched) or glances.across_rad(lane, pose)
        look_rad = look_rad or glances.at_wall_rad(lane, space)
    # What a recording does not show is not unexplored, so a frontier there is no reason to overrule the policy.
    targets = chooser.frontiers(sightings, searched)
    return Plan(pose, clearance, targets, kerb, glances, look_rad, leads=guidance.steers_the_camera)
