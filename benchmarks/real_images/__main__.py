"""Scores perception on labelled photographs, as `preact-nav look` sees them but with each case's own camera.

python benchmarks/real_images FOLDER [JOB ...] [--part PART] [--save DIR] [--set KEY=VALUE ...]

The jobs are objects, other-kinds, signs, ground and range.
Half of the photographs, by hash, are held out. Develop on the rest, which is the default part.
"""

import argparse
import json
import math
import time
from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from cases import cases_of, frames_of
from goals import goal_row, goal_summary
from ground import ground_row, ground_summary
from ranges import range_row, range_summary

from preact_nav_core.language import read_instruction
from preact_nav_core.look.findings import look_at
from preact_nav_core.look.overlay import overlay
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.pictures import jpeg
from preact_nav_core.settings import load_settings

JOBS = ("objects", "other-kinds", "signs", "ground", "range")


def goal_rows(job, cases, settings, perceiver):
    """Yields a name, rows and an overlay for each photograph, as `space_rows` does."""
    photograph = itemgetter("folder", "image")
    for _, group in groupby(sorted(cases, key=photograph), key=photograph):
        own = list(group)
        [frame] = frames_of(own[0])
        space, findings = look_at(frame, [case["goal"] for case in own], settings, read_instruction, perceiver)
        rows = []
        for case, finding in zip(own, findings, strict=True):
            column = frame.camera.cx + frame.camera.fx * math.tan(finding.bearing_rad) if finding.detection else None
            rows.append(goal_row(case, job, finding.probability, column))
        yield job, rows, overlay(frame, space, findings)


def space_rows(job, cases, _, perceiver):
    for case in cases:
        for depth in (False, True) if case.get("depth_mm") else (False,):
            perceiver.reset()
            frames = frames_of(case, depth)
            *_, space = (perceiver.measure(frame).free_space for frame in frames)
            if job == "ground":
                name, row = job, ground_row(case, space)
            else:
                name, row = "range_depth" if depth else "range_rgb", range_row(case, space, drop_is_ground=not depth)
            yield name, [row], overlay(frames[-1], space, [])


def score(job, cases, settings, perceiver, save):
    rows, seconds, began_s = defaultdict(list), defaultdict(list), time.process_time()
    for name, own, drawn in (space_rows if job in ("ground", "range") else goal_rows)(job, cases, settings, perceiver):
        rows[name] += own
        seconds[name].append(time.process_time() - began_s)
        if save:
            (save / name).mkdir(parents=True, exist_ok=True)
            (save / name / f"{own[0]['id'].partition(':')[0]}.jpg").write_bytes(jpeg(drawn))
        began_s = time.process_time()

    summarise = {"ground": ground_summary, "range": range_summary}.get(job, goal_summary)
    for name, own in rows.items():
        print(f"== {name}: {np.median(seconds[name]):.2f} CPU s for a photograph or a sequence, with all its goals")
        for key, value in summarise(own).items():
            print(f"  {key}: {json.dumps(value)}", flush=True)
        if save:
            (save / f"{name}.json").write_text(json.dumps(own))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("jobs", nargs="*", choices=JOBS)
    parser.add_argument("--part", choices=("development", "held-out", "all"), default="development")
    parser.add_argument("--save", type=Path, help="keep each case's result and an overlay")
    parser.add_argument("--set", action="append", default=[], dest="pairs")
    arguments = parser.parse_args()
    settings = load_settings("cpu", arguments.pairs)
    perceiver = Perceiver(settings)
    for job in arguments.jobs or JOBS:
        score(job, cases_of(arguments.folder, job, arguments.part), settings, perceiver, arguments.save)


if __name__ == "__main__":
    main()
