"""What a decision's record tells of what the robot believed."""

import numpy as np
from street import Street

from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.runs import snapshot


def driven(text, *things):
    street = Street(*things)
    assert street.drive(text).outcome == "stopped"
    return [snapshot(each, "trip") for each in street.decisions]


def test_the_last_decision_tells_how_the_place_meets_the_sentence():
    things = ("bench", 6, -1.5), ("bench", 22, -1.5), ("bakery", 24, -2)
    *earlier, last = driven("the bench next to the bakery", *things)
    assert not any(each.line["grounds"] for each in earlier)
    grounds = " ".join(last.line["grounds"])
    assert "matches “bench” with a probability of 9" in grounds
    assert "it stands where the words say: the bench next to the bakery." in grounds
    assert "“bakery” (98%) is 2.1 m from it." in grounds
    assert "16 m from it, was not shown to fit the words." in grounds
    found = [(each["label"], round(each["position_m"][0]), each["standing"]) for each in last.line["candidates"]]
    assert found == [("bench", 22, "fits"), ("bench", 6, "unverified"), ("bakery", 24, "fits")]
    assert [bool(each["box_px"]) for each in last.line["candidates"]] == [True, False, True]


def test_the_current_step_moves_on_and_the_place_that_ended_one_is_still_shown():
    decisions = driven("Go to the bakery, then to the kiosk", ("bakery", 6, -2), ("kiosk", 20, -1.5))
    currents = [each.line["instruction"]["current"] for each in decisions]
    assert currents == sorted(currents)
    assert (currents[0], currents[-1]) == (0, 1)
    assert decisions[currents.index(1)].line["candidates"][0]["label"] == "bakery"
    assert decisions[-1].line["grounds"][0].endswith("this was done: stop at the bakery.")


def test_the_costmap_keeps_ground_that_the_frame_does_not_show_and_the_route_leads_to_the_candidate():
    kept = driven("the bench", ("bench", 20, -1.5))[-2]
    behind_m = kept.pose.to_local([kept.pose.x_m - 13, 0.0])
    assert (kept.free_space.at(behind_m), kept.costmap.at(behind_m)) == (Cell.UNKNOWN, Cell.FREE)
    route = kept.line["route"]
    assert route["leads_to"] == "sighting"
    assert np.linalg.norm(kept.pose.to_world(route["points_m"][-1]) - [20, -1.5]) < 2
