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
    clearance = Clearance(space, settings)
    last_route_m = pose.to_local(last.pose.to_world(last.route_m)) if last else None
    routes = Routes(clearance, last_route_m, kerb)

    chooser = TargetChooser(settings, goal, guidance, pose, routes, last.target if last else None)
    sightings, lane = known.places.sightings, guidance.lane
    target = chooser.goal_target(sightings)
    sighting = next((each for each in sightings if target and each.id == target.sighting_id), None)
    glances = (last.glances if last else Glances()).noting(pose, lane, sighting)
    if target:
        look_rad = glances.at_guess_rad(pose, sighting) if sighting else None
        return Plan(pose, clearance, [target], kerb, glances, look_rad)

    searched = known.costmap.searched(pose)
    look_rad = glances.along_rad(lane, space, searched) if lane else None
    return Plan(pose, clearance, chooser.frontiers(sightings, searched), kerb, glances, look_rad)
