"""The calls of Nav2's lifecycle manager, in its order, against the real nodes."""

from importlib.util import find_spec

from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from ros_rig import PATIENCE_S, PLAIN, Rig, until

from preact_nav_ros.graphs import ROBOT_NODES

STEPS = {
    "configure": (Transition.TRANSITION_CONFIGURE, State.PRIMARY_STATE_INACTIVE),
    "activate": (Transition.TRANSITION_ACTIVATE, State.PRIMARY_STATE_ACTIVE),
    "deactivate": (Transition.TRANSITION_DEACTIVATE, State.PRIMARY_STATE_INACTIVE),
    "cleanup": (Transition.TRANSITION_CLEANUP, State.PRIMARY_STATE_UNCONFIGURED),
    "shutdown": (Transition.TRANSITION_UNCONFIGURED_SHUTDOWN, State.PRIMARY_STATE_FINALIZED),
}


def test_start_up_reset_start_up_and_shutdown(tmp_path):
    with Rig(tmp_path / "run", (*PLAIN, "ros.autostart=false"), ROBOT_NODES) as rig:
        bonded = {}
        if has_bond := bool(find_spec("bond")):
            from bond.msg import Status

            rig.node.create_subscription(Status, "bond", lambda each: bonded.update({each.id: each.active}), 100)
        askers = {name: rig.node.create_client(GetState, f"{name}/get_state") for name in ROBOT_NODES}

        def ask(name, transition):
            return rig.call(ChangeState, f"{name}/change_state", transition=Transition(id=transition))

        def take(*steps):
            for step in steps:
                transition, state = STEPS[step]
                for name in ROBOT_NODES if step in ("configure", "activate") else reversed(ROBOT_NODES):
                    assert askers[name].wait_for_service(PATIENCE_S)
                    ask(name, transition)  # a slow one is asked again, which it refuses
                    answer = askers[name].call_async(GetState.Request())
                    until(answer.done, f"{name} gave no state after {step}.")
                    assert answer.result().current_state.id == state
                if has_bond and step in ("activate", "deactivate"):
                    until(lambda: bonded == dict.fromkeys(ROBOT_NODES, step == "activate"), lambda: bonded)  # noqa: B023

        assert not ask("follower", Transition.TRANSITION_DEACTIVATE).success  # as in a reset after it has restarted
        for _ in range(2):
            take("configure", "activate")
            rig.client.wait_until_ready()
            rig.drive()
            take("deactivate", "cleanup")
            assert rig.result().outcome in ("cancelled", "error")
            rig.wait_for_stop("inactive")
        take("shutdown")
        assert [process.wait(PATIENCE_S) for process in rig.graph.processes.values()] == [0] * len(ROBOT_NODES)
    assert sorted(each.parent.name for each in tmp_path.glob("*/run.json")) == ["run", "run-2"]
