"""The views as a bag, a websocket client and the viewers' files meet them."""

import json
import re
import socket
import struct
from dataclasses import replace
from pathlib import Path
from queue import Queue

import numpy as np
import pytest
from builders import CAMERA
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from ruamel.yaml import YAML
from run_builders import add_episode, decision, ended, write_run
from scipy.spatial.transform import Rotation
from websockets.sync.client import connect

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.observation import Mover
from preact_nav_core.recordings.cdr import Encoder
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.report import live
from preact_nav_core.report.views import TOPICS, VIEW_TOPICS, Views
from preact_nav_core.report.writer import RunWriter
from preact_nav_core.runs import snapshot
from preact_nav_core.settings import Settings

CONFIG = Path(__file__).parents[2] / "config"
JAZZY = get_typestore(Stores.ROS2_JAZZY)


def decoded(messages):
    return {each.topic: JAZZY.deserialize_cdr(each.data, TOPICS[each.topic]) for each in messages}


def read_bag(path):
    with AnyReader([path]) as reader:
        return [(c.topic, c.msgtype, ns, reader.deserialize(data, c.msgtype)) for c, ns, data in reader.messages()]


@pytest.fixture
def port(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setattr(live, "PORT", free.getsockname()[1])
    return live.PORT


def client(port):
    return connect(f"ws://127.0.0.1:{port}", subprotocols=["foxglove.sdk.v1"], max_size=None, proxy=None)


def test_paths_and_obstacles_are_placed_in_the_odometry_frame():
    made = decision(story="revised", pose=Pose(10, 20, np.pi / 2))
    made.context.observation.percept.free_space.mark([[1.0, 2.0]], Cell.BLOCKED)
    kept = snapshot(made, "walk")
    kept.line["odom_frame"] = "robot/odom"
    views = decoded(Views().decision(kept))

    ends = [(m.points[-1].x, m.points[-1].y) for m in views["views/markers"].markers if m.ns == "paths"]
    np.testing.assert_allclose(ends, [(10, 23), (11.5, 22.5)], atol=1e-4)
    grid = views["views/free_space"]
    row, column = divmod(grid.data.tolist().index(100), grid.info.width)
    at, turn = grid.info.origin.position, grid.info.origin.orientation
    offset_m = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply([column + 0.5, row + 0.5, 0]) / 10
    assert (at.x + offset_m[0], at.y + offset_m[1]) == pytest.approx((11, 22), abs=1e-4)
    assert grid.header.frame_id == "robot/odom"


def test_the_markers_tell_what_was_believed():
    made = decision(story="revised", pose=Pose(10, 20, np.pi / 2))
    seen = made.context.observation
    seen = replace(seen, percept=replace(seen.percept, movers=(Mover((12, 25), (0, -1), 0.3, 100.0, 100.0),)))
    kept = snapshot(replace(made, context=replace(made.context, observation=seen)), "walk")
    kept.line["instruction"] = {"steps": ["turn left", "stop at the door"], "current": 1}
    kept.line["route"] = {"points_m": [[0, 0], [1, 5]], "leads_to": "sighting"}
    views = decoded(Views().decision(kept))
    markers = views["views/markers"].markers

    ends = {each.ns: (each.points[-1].x, each.points[-1].y) for each in markers if each.points}
    np.testing.assert_allclose([ends["route"], ends["movers"]], [(11, 25), (12, 22)], atol=1e-4)
    texts = {each.text: each for each in markers if each.text}
    assert {"Policy", "Revision 1", "Route to the candidate", "Step 2 of 2: stop at the door"} <= texts.keys()
    assert texts["the red door 90%\n“the red door”"].pose.position.x == pytest.approx(30)
    assert all(each.scale.x > 0 for each in texts.values())
    assert views["views/instruction"].data == "1. turn left (done)\n2. stop at the door (now)"


def test_labels_at_one_place_stand_above_each_other():
    kept = snapshot(decision(story="revised"), "walk")
    kept.line["actions_m"][1] = kept.line["actions_m"][0]
    texts = {each.text: each for each in decoded(Views().decision(kept))["views/markers"].markers}
    policy, revision = texts["Policy"], texts["Revision 1"]
    assert revision.pose.position.z - policy.pose.position.z > policy.scale.z


def test_a_missing_preview_is_not_an_empty_picture():
    assert np.ptp(decoded(Views().decision(snapshot(decision(), "walk")))["views/predicted"].data) > 150


def test_the_layout_hides_the_text_over_the_robot_and_keeps_labels_legible():
    scene = json.loads((CONFIG / "preact_nav.foxglove.json").read_text())["configById"]["3D!scene"]
    hidden = {name for name, each in scene["topics"]["/views/markers"]["namespaces"].items() if not each["visible"]}
    kept = snapshot(decision(story="revised"), "walk")
    kept.line["instruction"] = {"steps": ["turn left", "stop at the door"], "current": 1}
    texts = [each for each in decoded(Views().decision(kept))["views/markers"].markers if each.text]
    assert {each.ns for each in texts} - hidden == {"labels"}
    assert min(each.scale.z for each in texts if each.ns == "labels") > scene["cameraState"]["distance"] / 50


def test_why_the_robot_stands_is_shown_until_it_is_cleared():
    views = Views()
    views.status("The e-stop is pressed")
    shown = decoded(views.decision(snapshot(decision(story="held"), "walk")))
    assert shown["views/status"].data == "The e-stop is pressed"
    assert "The e-stop is pressed" in [marker.text for marker in shown["views/markers"].markers]
    assert decoded(views.status(""))["views/status"].data == "Turning 57° right. The policy was overruled: the red door"
    views.episode(ended(outcome="off_route"))
    assert decoded(views.status(""))["views/status"].data == "Left the route. It ended."


def test_the_bag_holds_every_topic_on_a_clock_that_runs_forward(tmp_path):
    published = []
    with RunWriter(tmp_path, Settings(), "sim", publish=published.append) as writer:
        writer.add_status("Loading")
        add_episode(writer, "a")
        add_episode(writer, "b")
    messages = read_bag(tmp_path / "run.mcap")
    assert {topic[1:]: kind for topic, kind, _, _ in messages} == TOPICS
    assert {message.topic for message in published} == VIEW_TOPICS.keys()
    assert messages[0][2] == 100 * 10**9
    assert [m.header.stamp.sec for topic, _, _, m in messages if topic == "/odom"] == list(range(100, 110))
    assert [len(m.poses) for topic, _, _, m in messages if topic == "/views/trail"] == [1, 2, 3, 4, 5] * 2


def test_the_bag_can_be_replayed(tmp_path):
    frame = Recording(write_run(tmp_path, bag=True) / "run.mcap", Settings()).frame(2)
    assert (frame.stamp_s, frame.pose, frame.rgb.shape) == (102, Pose(2, 0, 0), (90, 160, 3))
    assert frame.camera.project([1, 3]) == pytest.approx(CAMERA.project([1, 3]))


def test_the_viewers_name_only_topics_that_exist_with_that_type(tmp_path):
    bag = read_bag(write_run(tmp_path, bag=True) / "run.mcap")
    types = {topic[1:]: kind.split("/")[-1] for topic, kind, _, _ in bag}
    types |= {topic: kind.split("/")[-1] for topic, kind in live.GOAL_TOPICS.items()}

    manager = YAML(typ="safe").load(CONFIG / "preact_nav.rviz")["Visualization Manager"]
    rviz = {
        x["Topic"]["Value"]: x["Class"].split("/")[1] for x in manager["Displays"] + manager["Tools"] if "Topic" in x
    }
    shows = {"Map": "OccupancyGrid", "SetGoal": "PoseStamped"}
    assert len(rviz) == 7
    assert all(types[topic] == shows.get(display, display) for topic, display in rviz.items())

    text = (CONFIG / "preact_nav.foxglove.json").read_text()
    panels, layout = json.loads(text)["configById"], json.dumps(json.loads(text)["layout"])
    scene, goals = panels["3D!scene"], (panels["Publish!goal"], panels["Publish!position"])
    wanted = dict(zip(scene["topics"], ["MarkerArray", "OccupancyGrid", "OccupancyGrid", "Path"], strict=True))
    wanted |= {scene["publish"]["poseTopic"]: "PoseStamped"}
    wanted |= {goal["topicName"]: goal["datatype"].split("/")[-1] for goal in goals}
    wanted |= {panel["imageMode"]["imageTopic"]: "Image" for panel in panels.values() if "imageMode" in panel}
    wanted |= {panel["topicPath"].removesuffix(".data"): "String" for panel in panels.values() if "topicPath" in panel}
    assert set(re.findall(r'"(/[\w/]+)', text)) == wanted.keys()
    assert all(types[topic[1:]] == kind for topic, kind in wanted.items())
    assert set(re.findall(r"\w+!\w+", layout)) == panels.keys()


def test_a_websocket_client_that_joins_late_decodes_every_topic(tmp_path, port):
    with RunWriter(tmp_path, Settings(), "sim", bag=False, live=True) as writer:
        writer.add_decision(snapshot(decision(story="previewed"), "walk"))
        with client(port) as viewer:
            assert "clientPublish" not in json.loads(viewer.recv(60))["capabilities"]
            channels = {channel["id"]: channel for channel in json.loads(viewer.recv(60))["channels"]}
            types = get_typestore(Stores.EMPTY)  # only what the server describes
            for channel in channels.values():
                types.register(get_types_from_msg(channel["schema"], channel["schemaName"]))
            viewer.send(json.dumps({"op": "subscribe", "subscriptions": [{"id": n, "channelId": n} for n in channels]}))
            seen, clock_ns = {}, []

            def receive():
                if (data := viewer.recv(60))[0] == 1:
                    channel = channels[struct.unpack_from("<I", data, 1)[0]]
                    seen[channel["topic"][1:]] = types.deserialize_cdr(data[13:], channel["schemaName"])
                elif data[0] == 2:
                    clock_ns.extend(struct.unpack_from("<Q", data, 1))

            while seen.keys() != TOPICS.keys():
                receive()
            assert set(clock_ns) == {100 * 10**9}
            assert seen["views/predicted"].width == 4 * 160
            assert seen["views/subgoal"].data == "Subgoal: the red door\nQuestion: the red door"
            writer.add_decision(snapshot(decision(1, "held"), "walk"))
            while not seen["views/status"].data.startswith("Turning"):
                receive()
            assert seen["odom"].header.stamp.sec == 101


def test_a_websocket_client_is_offered_no_way_to_send_goals_by_default(tmp_path, port):
    with RunWriter(tmp_path, Settings(), "up", live=True, on_goal=print), client(port) as viewer:
        assert "clientPublish" not in json.loads(viewer.recv(60))["capabilities"]
        assert {channel["topic"][1:] for channel in json.loads(viewer.recv(60))["channels"]} == TOPICS.keys()


def test_a_websocket_client_can_send_goals_once_that_is_switched_on(tmp_path, port):
    goals = Queue()
    sent = {
        "goal_text": {"data": "the café"},
        "goal_pose": {"header": {"frame_id": "odom"}, "pose": {"position": {"x": 2}}},
    }
    with (
        RunWriter(
            tmp_path,
            Settings().changed({"viewer.accept_goals": True}),
            "up",
            live=True,
            on_goal=lambda *goal: goals.put(goal),
        ),
        client(port) as viewer,
    ):
        for number, (topic, kind) in enumerate(live.GOAL_TOPICS.items()):
            channel = {"id": number, "topic": f"/{topic}", "encoding": "cdr", "schemaName": kind}
            viewer.send(json.dumps({"op": "advertise", "channels": [channel]}))
            viewer.send(struct.pack("<BI", 1, number) + Encoder().encode(kind, sent[topic]))
        assert [goals.get(timeout=60) for _ in sent] == [("goal_text", "the café"), ("goal_pose", ("odom", 2, 0))]


def test_a_busy_port_is_named_and_the_folder_stays_free(tmp_path, port):
    with socket.create_server(("127.0.0.1", port)), pytest.raises(PreactError, match=str(port)):
        RunWriter(tmp_path, Settings(), "sim", live=True)
    assert not list(tmp_path.iterdir())
