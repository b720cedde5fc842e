"""The `reprojection` sandbox: how long four frames take, and whether they are nearer the truth than no prediction.

python benchmarks/previews.py [--starts N] [--seed N] [--set KEY=VALUE ...]

From each start, the action is the move that was really made next. The preview's last frame is compared with the real
frame at that move's end, by mean absolute difference in grey levels (0 to 255), and so is the unchanged first frame.
"Known" counts only the pixels that the sandbox says it could predict; "all" counts its grey ones too.
"""

import argparse
import time
from dataclasses import replace

import cv2
import numpy as np
from walks import walks

from preact_nav_core.geometry import Action
from preact_nav_core.observation import Observation, Percept
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.sandboxes.reprojection import Reprojection
from preact_nav_core.settings import load_settings

SIZE = 640, 360


def move_between(frames):
    now, end = frames[0], frames[-1].pose
    action = Action.along(now.pose.to_local(np.array([each.pose.position_m for each in frames])), now.pose, now.stamp_s)
    return replace(action, end_bearing_rad=float(np.arctan2(*now.pose.to_local(end.to_world([0.0, 1e6])))))


def errors(sandbox, observation, later):
    rollout = sandbox.predict(observation, move_between([observation.frame, *later]))
    predicted, known = rollout.frames[-1], rollout.known[-1]
    truth, unchanged = (cv2.resize(each.rgb, predicted.shape[1::-1]) for each in (later[-1], observation.frame))
    ours, theirs = (cv2.absdiff(each, truth) for each in (predicted, unchanged))
    if not known.any():  # it turned right out of view
        return np.nan, np.nan, ours.mean(), theirs.mean(), 0.0
    return ours[known].mean(), theirs[known].mean(), ours.mean(), theirs.mean(), known.mean()


def milliseconds(sandbox, observation, later):
    frame = observation.frame
    frame = replace(frame, rgb=cv2.resize(frame.rgb, SIZE), camera=frame.camera.resized(*SIZE))
    observation, action = replace(observation, frames=(frame,)), move_between([frame, *later])
    start_s = time.perf_counter()
    sandbox.predict(observation, action)
    return 1000 * (time.perf_counter() - start_s)


def rows(settings, name, frames):
    perceiver, sandbox = Perceiver(settings), Reprojection(settings)
    seen = [Observation((frame,), Percept(perceiver.measure(frame).free_space)) for frame in frames[:-1]]
    for ahead in (1, 3):
        pairs = [(each, frames[at + 1 : at + 1 + ahead]) for at, each in enumerate(seen[: len(frames) - ahead])]
        found = np.array([errors(sandbox, *pair) for pair in pairs])
        ours, theirs, all_ours, all_theirs, known = np.nanmean(found, axis=0)
        moved_m = np.mean([each.frame.pose.distance_to(later[-1].pose.position_m) for each, later in pairs])
        median_ms, p90_ms = np.percentile([milliseconds(sandbox, *pair) for pair in pairs], [50, 90])
        yield (
            f"| {name} | {moved_m:.1f} | {known:.0%} | {ours:.1f} / {theirs:.1f} | {all_ours:.1f} / {all_theirs:.1f} "
            f"| {(found[:, 0] < found[:, 1]).sum()} of {len(found)} | {median_ms:.0f} | {p90_ms:.0f} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--starts", type=int, default=70, help="at most, on each walk")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[], dest="pairs")
    options = parser.parse_args()
    settings = load_settings("cpu", options.pairs)
    found = walks(settings, options.seed, options.starts + 3, 0.6)
    print("| Walk | Move m | Known | Known: preview / unchanged | All | Nearer (known) | Median ms | P90 ms |")
    print("|---" * 8 + "|")
    for name, _, frames in found:
        if frames[0].depth:
            print(*rows(settings, f"{name}, depth", frames), sep="\n", flush=True)
        print(*rows(settings, f"{name}, camera", [replace(each, depth=None) for each in frames]), sep="\n")


if __name__ == "__main__":
    main()
