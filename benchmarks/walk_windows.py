"""Makes two suites for `preact-nav bench` from three real walks: windows whose goal is given in words alone.

python benchmarks/walk_windows.py WALKS OUT

OUT gets a bag for each walk, development.csv and held-out.csv. The windows in walk_windows.tsv are model-labelled.
Their `start` and `end` count a walk's images from 0.
"""

import argparse
import csv
from pathlib import Path

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.convert import Options, convert

# No walk has times. Lund's and Oxford's rates give a walking pace.
WALKS = {
    "kitti_straight_street": Options(rate_hz=10),
    "lund_street_walk": Options(height_m=1.3, rate_hz=0.2),
    "oxford_campus_walk": Options(height_m=1.7, fov_deg=92, rate_hz=1.5),
}


def write_suite(path: Path, windows: list[dict[str, str]]) -> None:
    with path.open("w", newline="") as file:
        suite = csv.writer(file)
        suite.writerow(["id", "recording", "start_s", "end_s", "goal"])
        for window in windows:
            walk, start, end = window["walk"], int(window["start"]), int(window["end"])
            times_s = (f"{index / WALKS[walk].rate_hz:.3f}" for index in (start, end))
            suite.writerow([f"{walk}:{start}-{end}", f"{walk}.mcap", *times_s, window["goal"]])
    print(f"{path}: {len(windows)} windows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("walks", type=Path, help=f"the folder that holds {', '.join(WALKS)}")
    parser.add_argument("out", type=Path, help="a new folder")
    arguments = parser.parse_args()
    try:
        for name, options in WALKS.items():
            convert(arguments.walks / name, arguments.out / f"{name}.mcap", options, print)
    except PreactError as error:
        raise SystemExit(str(error)) from error
    windows = list(csv.DictReader(Path(__file__).with_suffix(".tsv").read_text().splitlines(), delimiter="\t"))
    for part in ("development", "held-out"):
        write_suite(arguments.out / f"{part}.csv", [window for window in windows if window["part"] == part])


if __name__ == "__main__":
    main()
