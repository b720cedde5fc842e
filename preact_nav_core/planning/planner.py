"""From the map to one decision's plan."""

from dataclasses import replace

from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Goal
from preact_nav_core.planning.clearance import Clearance, margin_m_of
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
    space = known.roadway.funnelled(space, margin_m_of(settings))
    clearance = Clearance(known.costmap.fenced(space), settings)
    last_route_m = pose.to_local(last.pose.to_world(last.route_m)) if last else None
    routes = Routes(clearance, last_route_m, kerb)

    chooser = TargetChooser(settings, goal, guidance, pose, routes, last.target if last else None)
    sightings, lane = known.places.sightings, guidance.lane
    glances = (last.glances if last else Glances()).noting(pose, lane, known.places)
    can_glance = guidance.steers_the_camera and settings.harness.keeps_ground  # or it would forget its looks
    look_rad = glances.at_place_rad(pose, known.places) if can_glance else None
    # A policy that has read the sentence is not overruled by a guess that was made without it.
    guesses_lead = guidance.steers_the_camera and not (guidance.policy_reads and settings.policy.is_learned)
    target = chooser.goal_target(sightings)
    if target and target.kind == "pointed":
        look_rad = None if guidance.look_yaw_rad is None else wrap_angle(pose.yaw_rad - guidance.look_yaw_rad)
        return Plan(pose, clearance, [target], kerb, glances, look_rad, chosen_by_vlm=True)
    if target:
        is_sure = target.kind == "position" or (
            sightings[0].is_sure and sightings[0].probability >= settings.harness.stop_threshold
        )
        leads = guesses_lead or target.kind == "position" or (is_sure and guidance.steers_the_camera)
        return Plan(pose, clearance, [target], kerb, glances, None if is_sure else look_rad, leads=leads)

    searched = known.costmap.searched(pose)
    if can_glance and lane:
        look_rad = look_rad or glances.along_rad(lane, space, searched) or glances.across_rad(lane, pose)
        look_rad = look_rad or glances.at_wall_rad(lane, space)
        if known.seeks_building and not look_rad and (look_rad := glances.at_front_rad(lane, space)):
            glances = replace(glances, front_from=pose)
    # What a recording does not show is not unexplored, so a frontier there is no reason to overrule the policy.
    targets = chooser.frontiers(sightings, searched)
    return Plan(pose, clearance, targets, kerb, glances, look_rad, leads=guesses_lead)
