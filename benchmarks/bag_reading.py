"""Memory against bag size, and the speed of `inspect` and `convert` against reading or copying the same bytes.

python benchmarks/bag_reading.py [--small-gb 1] [--large-gb 10]     # needs the larger size free in TMPDIR
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from preact_nav_core.geometry import Pose
from preact_nav_core.recordings import fields
from preact_nav_core.recordings.writer import BagWriter

COMMAND = [sys.executable, "-c", "from preact_nav_core.cli import main; main()"]
READ = "import sys\nwith open(sys.argv[1], 'rb') as file:\n    while file.read(1 << 20): pass"
OPEN = """
import sys
from pathlib import Path
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings
recording = Recording(Path(sys.argv[1]), Settings())
for index in range(0, len(recording.trajectory), 30):
    recording.frame(index)
"""
RGB = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)


def measure(*command):
    """Seconds, and peak memory in MB."""
    start_s = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start_s, usage.ru_maxrss / 1024


def write_bag(path, gigabytes):
    """Raw 640x480 images and odometry, at 30 Hz."""
    image = {"height": 480, "width": 640, "encoding": "rgb8", "step": 1920, "data": RGB}
    with BagWriter(path) as bag:
        for index in range(round(gigabytes * 1e9 / RGB.size)):
            at_s = 1 + index / 30
            bag.write("/odom", "nav_msgs/msg/Odometry", at_s, fields.odometry(at_s, Pose(at_s)))
            bag.write("/image", "sensor_msgs/msg/Image", at_s, image | {"header": fields.header(at_s, "camera")})


def bags(folder, sizes_gb):
    path, peaks_mb = folder / "a.mcap", []
    for gigabytes in sizes_gb:
        # In a child, because a process starts with the peak memory of its parent.
        measure(sys.executable, __file__, "--write", str(path), "--small-gb", str(gigabytes))
        read_s, _ = measure(sys.executable, "-c", READ, path)
        inspect_s, _ = measure(*COMMAND, "inspect", path)
        replay_s, peak_mb = measure(sys.executable, "-c", OPEN, path)
        print(
            f"{gigabytes:g} GB: inspect {inspect_s:.1f} s ({inspect_s / read_s:.1f} x a plain read); "
            f"opening it and decoding a frame a second {replay_s:.1f} s, in {peak_mb:.0f} MB"
        )
        peaks_mb.append(peak_mb)
        path.unlink()
    print(f"Peak memory, large bag over small: {peaks_mb[1] / peaks_mb[0]:.2f}")


def small_bag(folder):
    write_bag(folder / "small.mcap", 0.01)
    inspect_s = statistics.median(measure(*COMMAND, "inspect", folder / "small.mcap")[0] for _ in range(5))
    help_s = statistics.median(measure(*COMMAND, "--help")[0] for _ in range(5))
    print(f"10 MB: inspect {inspect_s:.2f} s ({inspect_s / help_s:.1f} x --help)")


def images(folder, count):
    source, jpeg = folder / "walk", cv2.imencode(".jpg", cv2.blur(RGB, (5, 5)))[1].tobytes()
    source.mkdir()
    for index in range(count):
        (source / f"{index}.jpg").write_bytes(jpeg)
    (source / "poses.csv").write_text("x,y,yaw\n" + "".join(f"{index},0,0\n" for index in range(count)))
    start_s = time.perf_counter()
    shutil.copytree(source, folder / "copy")
    copy_s = time.perf_counter() - start_s
    convert_s, _ = measure(*COMMAND, "convert", source, folder / "bag")
    print(f"convert: {count} JPEGs at {count / convert_s:.0f} a second ({convert_s / copy_s:.0f} x copying them)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small-gb", type=float, default=1)
    parser.add_argument("--large-gb", type=float, default=10)
    parser.add_argument("--images", type=int, default=2000)
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.write:
        write_bag(args.write, args.small_gb)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            bags(Path(scratch), (args.small_gb, args.large_gb))
            small_bag(Path(scratch))
            images(Path(scratch), args.images)
