"""What recording and reporting cost as a run grows: python benchmarks/recording.py RUN_DIR [DECISIONS]

Repeats the decisions of a real run. Equal figures in both halves mean that the cost per decision is flat.
"""

import itertools
import resource
import sys
import tempfile
import time
from pathlib import Path

from preact_nav_core.report.writer import RunWriter
from preact_nav_core.runs import DecisionSnapshot, Run
from preact_nav_core.settings import Settings


def main(source: Path, decisions: int) -> None:
    run = Run(source)
    real = itertools.cycle(list(run.decisions_at(next(iter(run.offsets.values())))))
    with tempfile.TemporaryDirectory() as scratch:
        with RunWriter(Path(scratch), Settings(), "sim") as writer:
            for steps in (range(decisions // 2), range(decisions // 2, decisions)):
                start_s = time.process_time()
                for step, each in zip(steps, real, strict=False):
                    writer.add_decision(
                        DecisionSnapshot(each.line | {"step": step, "stamp_s": float(step)}, each.images)
                    )
                each_ms = 1000 * (time.process_time() - start_s) / len(steps)
                peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(f"decisions {steps.start} to {steps.stop}: {each_ms:.1f} ms of CPU each, peak {peak_mb:.0f} MB")
            start_s = time.process_time()
        print(f"report page: {time.process_time() - start_s:.1f} s of CPU")
        for name in ("decisions.jsonl", "images", "run.mcap", "report.html"):
            paths = [Path(scratch, name), *Path(scratch, name).rglob("*")]
            print(f"{name}: {sum(path.stat().st_size for path in paths) / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1000)
