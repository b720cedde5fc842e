"""The reader of /tf, against ROS's own serialiser."""

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import serialize_message
from tf2_msgs.msg import TFMessage

from preact_nav_ros import convert
from preact_nav_ros.transforms import thinned, transforms_in

names = st.text("ab_/é", max_size=12)
links = st.tuples(names, names, st.integers(0, 2**31 - 1), st.tuples(*[st.floats(-1e7, 1e7)] * 7))


@settings(derandomize=True, deadline=None)
@given(st.lists(links, max_size=5))
def test_any_message_is_read_from_its_bytes(sent):
    message = TFMessage()
    for parent, child, seconds, (x, y, z, *turn) in sent:
        rotation = Quaternion(**dict(zip("xyzw", turn, strict=True)))
        transform = Transform(translation=Vector3(x=x, y=y, z=z), rotation=rotation)
        header = convert.header(seconds, parent)
        header.stamp.sec, header.stamp.nanosec = seconds, 500_000_000
        message.transforms.append(TransformStamped(header=header, child_frame_id=child, transform=transform))
    expected = [(parent.lstrip("/"), child.lstrip("/"), (at + 0.5, numbers)) for parent, child, at, numbers in sent]
    assert list(transforms_in(serialize_message(message))) == expected


def test_a_flood_is_thinned_without_losing_a_rare_link_or_the_newest_word():
    def message(child, stamp_s):
        link = TransformStamped(header=convert.header(stamp_s, "base_link"), child_frame_id=child)
        return serialize_message(TFMessage(transforms=[link]))

    flood = [message("wheel", 100 + each * 0.003) for each in range(10)]
    rare = message("mount", 100.004)
    batch = [*flood[:2], rare, serialize_message(TFMessage()), *flood[2:]]
    assert list(thinned(batch)) == [flood[0], rare, flood[4], flood[8], flood[9]]
