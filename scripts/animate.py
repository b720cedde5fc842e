"""A run's first episode as a small animation: python scripts/animate.py RUN_DIR OUT.webp

The README's is of `preact-nav sim --seed 1 --set sim.family=route`.
"""

import sys
from pathlib import Path

from PIL import Image

from preact_nav_core.errors import PreactError
from preact_nav_core.report.endings import Told
from preact_nav_core.report.episodes import find_episodes
from preact_nav_core.report.overlay import camera_overlay, plan_overlay
from preact_nav_core.report.story import COLOURS, step_text
from preact_nav_core.report.video import Canvas, caption, frames_of
from preact_nav_core.runs import DecisionSnapshot, Run

FRAME_MS, LAST_FRAME_MS = 800, 3500


def frame(decision: DecisionSnapshot, ending: Told | None) -> Image.Image:
    line, canvas = decision.line, Canvas(928, 402)
    canvas.write(f"“{line['goal']['text']}”", 10, 8, 20, COLOURS["plain"])
    canvas.write(step_text(line), 10, 36, 16, COLOURS["candidate"])
    canvas.paste(camera_overlay(decision, 512), 10, 62, 512, 288)
    canvas.paste(plan_overlay(decision, 384), 534, 62, 384, 288)
    text, colour = caption(line, ending)
    canvas.write(text, 10, 356, 16, colour, rows=2)
    return canvas.picture


def main(folder: Path, out: Path) -> None:
    run = Run(folder)
    frames = [frame(*each) for episode in find_episodes(run)[:1] for each in frames_of(run, episode)]
    if not frames:
        raise PreactError(f"{folder} holds no decision. Name the folder of a simulated trip.")
    durations_ms = [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS]
    frames[0].save(out, save_all=True, append_images=frames[1:], duration=durations_ms, loop=0, quality=80)
    print(f"{out}: {len(frames)} frames, {out.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]))
    except PreactError as error:
        sys.exit(str(error))
