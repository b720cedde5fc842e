"""What a busy /tf costs an idle follower, as a share of one core: python benchmarks/busy_tf.py

With 12 transforms a message, on a busy AMD EPYC: about 2% at 100 messages a second, and 5% at 1,000.
"""

import struct
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from geometry_msgs.msg import TransformStamped
from rclpy.serialization import serialize_message
from ros_episode import cpu_s
from ros_rig import Rig, on_private_network, until
from tf2_msgs.msg import TFMessage

from preact_nav_ros import convert

JOINTS, SECONDS = 12, 10.0
MARK_S = 0x5A5A5A5A  # stands for each stamp, so that messages need not be built one by one


def main():
    head = convert.header(MARK_S, "base_link")
    joints = [TransformStamped(header=head, child_frame_id=f"joint_{each}") for each in range(JOINTS)]
    data, mark = serialize_message(TFMessage(transforms=joints)), struct.pack("<iI", MARK_S, 0)
    with on_private_network(), tempfile.TemporaryDirectory() as out, Rig(Path(out), nodes=("follower",)) as rig:
        publisher, pid = rig.node.create_publisher(TFMessage, "/tf", 100), rig.graph.processes["follower"].pid
        until(lambda: rig.status.state and publisher.get_subscription_count())
        for rate_hz in (0, 100, 1000, 0):
            before_s, began_s, sent = cpu_s(pid), time.monotonic(), 0
            while (past_s := time.monotonic() - began_s) < SECONDS:
                if sent < rate_hz * past_s:
                    publisher.publish(data.replace(mark, struct.pack("<iI", *divmod(time.time_ns(), 10**9))))
                    sent += 1
                else:
                    time.sleep(0.001)
            print(f"{sent / SECONDS:5.0f} messages a second: {(cpu_s(pid) - before_s) / SECONDS:.1%}")


if __name__ == "__main__":
    main()
