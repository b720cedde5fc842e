"""The real nodes under a camera that sends raw colour and depth at 30 Hz, at a small size and at 1080p.

python benchmarks/large_images.py [--seconds N]

The robot is the tests' stand-in on flat ground. It sees one simulated street, with new noise in each image, and
searches for a thing that is not there. Sending the images takes part of the same cores.
"""

import argparse
import itertools
import json
import struct
import sys
import tempfile
import time
from array import array
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from ros_episode import cpu_s
from ros_rig import Rig, memory_mb, on_private_network
from sensor_msgs.msg import CameraInfo, Image

from preact_nav_core.geometry import Camera
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_ros import convert

RATE_HZ, SIZES = 30, ((640, 360), (1920, 1080))
NODES = ("follower", "harness", "policy", "sandbox", "recorder")
STAMP = slice(4, 12)  # of a serialised message that begins with a header
WARM_UP_S = 20


def serialised(pixels, encoding):
    image = Image(header=convert.header(0, "camera"), height=len(pixels), width=pixels.shape[1], encoding=encoding)
    image.step, image.data = pixels[0].nbytes, array("B", pixels.tobytes())
    return bytearray(serialize_message(image))


def messages_of(street, size):
    """For each topic, its type and the messages that are sent in turn."""
    camera, rng = Camera.from_fov(*size, 90, Settings().camera.mount), np.random.default_rng(0)
    info = CameraInfo(header=convert.header(0, "camera"), width=size[0], height=size[1], k=camera.matrix.ravel())
    down = -camera.rays(camera.pixels)[..., 2]
    depth_mm = np.where(down > 0.03, 1000 * camera.mount.height_m / down.clip(0.03), 0).astype("<u2")
    rgb = cv2.resize(street, size)
    noisy = [serialised(rgb ^ rng.integers(0, 4, rgb.shape, np.uint8), "rgb8") for _ in range(11)]
    return {
        "camera/camera_info": (CameraInfo, [bytearray(serialize_message(info))]),
        "camera/image_raw": (Image, noisy),
        "camera/depth": (Image, [serialised(depth_mm, "16UC1")]),
    }


def send(streams, seconds, rig):
    """What the follower was doing at each image."""
    doing, began_s = [], time.monotonic()
    while (past_s := time.monotonic() - began_s) < seconds:
        time.sleep(max(len(doing) / RATE_HZ - past_s, 0))
        stamp = struct.pack("<iI", *divmod(time.time_ns(), 10**9))
        for publisher, messages in streams:
            data = next(messages)
            data[STAMP] = stamp
            publisher.publish(bytes(data))
        doing.append(rig.status.cause or rig.status.state)
    return doing


def measure(street, size, seconds):
    with (
        tempfile.TemporaryDirectory() as out,
        Rig(Path(out), ("harness.waits_at_roads=false",), NODES, "error", real_models=True) as rig,
    ):
        rig.robot.switches.silent = {"camera", "depth", "scan"}
        streams = [
            (rig.node.create_publisher(kind, topic, qos_profile_sensor_data), itertools.cycle(messages))
            for topic, (kind, messages) in messages_of(street, size).items()
        ]
        with ThreadPoolExecutor(1) as camera:
            warming_up = camera.submit(send, streams, WARM_UP_S, rig)
            rig.client.wait_until_ready()
            rig.client.start("the green door")
            warming_up.result()
        pids = {name: process.pid for name, process in rig.graph.processes.items()}
        before_s = {name: cpu_s(pid) for name, pid in pids.items()}
        rig.decisions.clear()
        doing = send(streams, seconds, rig)
        cores = {name: round((cpu_s(pid) - before_s[name]) / seconds, 2) for name, pid in pids.items()}
        memory_gb = sum(memory_mb(pid, "Pss") for pid in pids.values()) / 1000
        act_s = [json.loads(each.record.json)["time_to_act_s"] for each in list(rig.decisions)]
    shares = {what: f"{count / len(doing):.0%}" for what, count in Counter(doing).most_common()}
    print(f"{size[0]}x{size[1]} at {len(doing) / seconds:.0f} Hz: acts in {np.median(act_s):.2f} s over {len(act_s)}")
    print(f"  {memory_gb:.2f} GB (PSS). Cores: {cores}. The follower: {shares}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=40)
    seconds = parser.parse_args().seconds
    with closing(Simulator(Settings(), 0)) as simulator:
        street = simulator.frame().rgb
    with on_private_network():
        for size in SIZES:
            measure(street, size, seconds)


if __name__ == "__main__":
    main()
