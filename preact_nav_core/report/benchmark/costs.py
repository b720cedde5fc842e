"""The tables made from decisions: effort, changed actions, the probes of appendix F and the costs of appendix G."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

import numpy as np

from preact_nav_core.benchmark.statistics import bootstrap
from preact_nav_core.benchmark.tally import Tally
from preact_nav_core.harness.records import FeedbackVerdict, Source
from preact_nav_core.report.benchmark.table import Table, TableCell

_SPREAD = ("Mean (s)", "Median (s)", "P90 (s)")
_PER_EPISODE = {
    "decisions": "Decisions",
    "time_s": "Deciding (s)",
    "vlm_calls": "VLM calls",
    "prompt_tokens": "Prompt tokens",
    "reply_tokens": "Reply tokens",
    "previews": "Previews",
}
_CALLS = {"cached_calls": "Cached", "unreadable_calls": "Unreadable", "unanswered_calls": "Unanswered"}
_PROBES = {
    "memory_assessment": "Updated memory changed the assessment (%)",
    "memory_request": "Updated memory changed retain or revise (%)",
    "revised_without": "Revised without a preview (%)",
    "revised_with": "Revised with a preview (%)",
    "revised_difference": "Paired difference (points)",
    "endpoint_change_m": "End point moved, when both revise (m)",
}
COUNTS = (*_PER_EPISODE, *_CALLS, "held", "changed", *(f"changed_by_{source}" for source in get_args(Source)))


def changes(tally: Tally, methods: Sequence[str]) -> Table:
    rows: list[list[TableCell]] = []
    for method in methods:
        totals = tally.totals(method)
        counts = [int(totals[f"changed_by_{source}"]) for source in get_args(Source)]
        share = 100 * totals["changed"] / max(totals["decisions"], 1)
        rows.append([method, int(totals["decisions"]), int(totals["changed"]), share, *counts, int(totals["held"])])
    header = ["Method", "Decisions", "Changed", "Changed (%)", "Measurement", "Memory", "VLM", "Preview", "Held"]
    note = "Changed means revised, cut short or held. Each change is put down to the evidence that settled the review."
    return Table("changes", "What changed the policy's action", note, header, rows)


def effort(tally: Tally, methods: Sequence[str]) -> Table:
    rows: list[list[TableCell]] = []
    for method in methods:
        totals = tally.totals(method)
        rows.append([method, *(totals[name] / totals["episodes"] for name in _PER_EPISODE)])
        rows[-1] += [int(totals[name]) for name in _CALLS]
    note = "Means per episode; the last three columns count VLM calls over the whole run."
    return Table("effort", "Time and tokens", note, ["Method", *_PER_EPISODE.values(), *_CALLS.values()], rows)


def latencies(tally: Tally, methods: Sequence[str]) -> Iterator[Table]:
    note = "A cached reply counts with the time that it first took. Concurrent episodes slow each other."
    rows: list[list[TableCell]] = [
        [m, len(tally.act_s[m]), *_spread(tally.act_s[m])] for m in methods if m in tally.act_s
    ]
    yield Table("time_to_act", "Time to act", note, ["Method", "Decisions", *_SPREAD], rows)

    rows = [
        [method, len(seconds), *_spread(seconds), tally.gpu_peak_gib.get(method, math.nan)]
        for method in methods
        if (seconds := tally.preview_s.get(method))
    ]
    header = ["Method", "Previews", *_SPREAD, "Peak GPU memory (GiB)"]
    yield Table("sandbox_cost", "Sandbox cost", "Memory is that of the whole process.", header, rows)

    rows = []
    for method, operation in sorted(tally.call_s, key=lambda key: (methods.index(key[0]), key[1])):
        seconds, sizes = tally.call_s[method, operation], tally.call_sizes[method, operation]
        mean_sizes = (sizes[name] / len(seconds) for name in ("images", "prompt_tokens", "reply_tokens"))
        rows.append([method, operation, len(seconds), *_spread(seconds), *mean_sizes])
    header = ["Method", "Operation", "Calls", *_SPREAD, "Images", "Prompt tokens", "Reply tokens"]
    yield Table("vlm_cost", "VLM cost per request", note, header, rows)


def probes(tally: Tally, source_of: Mapping[str, str]) -> Table:
    estimates = bootstrap(
        [source_of[episode] for episode, _ in tally.probes],
        (np.array([measured.get(name, np.nan) for _, measured in tally.probes]) for name in _PROBES),
    )
    rows: list[list[TableCell]] = [
        [label, each.n, each] for label, each in zip(_PROBES.values(), estimates, strict=True) if tally.probes
    ]
    note = "The paper's reasoner, asked twice about states that full visited. This is sensitivity, not accuracy."
    return Table("probes", "Paired memory and prediction probes", note, ["Measurement", "Pairs", "Estimate"], rows)


def feedback(tally: Tally, methods: Sequence[str]) -> Table:
    verdicts = get_args(FeedbackVerdict)
    rows: list[list[TableCell]] = [
        [method, seen.total(), *(100 * seen[verdict] / seen.total() for verdict in verdicts)]
        for method in methods
        if (seen := tally.feedback.get(method))
    ]
    header = ["Method", "Revisions", *(f"{verdict.capitalize()} (%)" for verdict in verdicts)]
    note = "The reasoner's own assessment of the next real view, not ground truth."
    return Table("feedback", "Feedback on executed revisions", note, header, rows)


def _spread(seconds: Sequence[float]) -> list[float]:
    return [float(np.mean(seconds)), *map(float, np.percentile(seconds, [50, 90]))]
