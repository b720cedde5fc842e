import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.benchmark.analysis import Analysis, Key
from preact_nav_core.benchmark.metrics import METRICS, dtw_m, score, turning_deg
from preact_nav_core.benchmark.results import MAX_POINTS, Result, read_results
from preact_nav_core.benchmark.statistics import bootstrap
from preact_nav_core.errors import PreactError
from preact_nav_core.report.benchmark.table import Table

DATA = Path(__file__).parents[1] / "data"
paths = st.lists(st.tuples(st.floats(-50, 50), st.floats(-50, 50)), min_size=1, max_size=9).map(np.array)


def run_score(*arguments):
    command = [Path(sys.executable).with_name("preact-nav"), "score", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def line(name="e", method="m", route_m=10, end_m=10, **changes):
    points = {"reference_m": [[0, 0], [route_m, 0]], "path_m": [[0, 0], [end_m, 0]]}
    return {"id": name, "source": name, "method": method, "outcome": "stopped"} | points | changes


def test_the_command_reproduces_the_conformance_scores():
    summary = json.loads(run_score(DATA / "episodes.jsonl", "--json"))["example"]
    assert {name: summary[name] for name in METRICS} == pytest.approx(json.loads((DATA / "summary.json").read_text()))
    expected = (DATA / "episode_scores.jsonl").read_text().splitlines()
    for got, wanted in zip(run_score(DATA / "episodes.jsonl", "--each").splitlines(), expected, strict=True):
        assert json.loads(got) == pytest.approx(json.loads(wanted) | {"method": "example"}, abs=1e-9)


@given(st.lists(st.tuples(paths, paths), min_size=1, max_size=4))
def test_batched_dtw_equals_the_textbook_recurrence(pairs):
    expected = []
    for path, reference in pairs:
        table = np.full((len(path) + 1, len(reference) + 1), np.inf)
        table[0, 0] = 0
        for i, j in np.ndindex(len(path), len(reference)):
            table[i + 1, j + 1] = math.dist(path[i], reference[j]) + min(table[i, j], table[i + 1, j], table[i, j + 1])
        expected.append(table[-1, -1])
    assert dtw_m(*zip(*pairs, strict=True)) == pytest.approx(expected, abs=1e-8)


@given(paths, paths)
def test_scores_keep_their_order_and_a_perfect_trip_is_perfect(reference, path):
    trips = [Result(**line(reference_m=reference.tolist(), path_m=each.tolist())) for each in (path, reference)]
    any_trip, perfect = score(trips)
    assert 0 <= max(any_trip.spl, any_trip.sdtw) <= any_trip.sr + 1e-9
    assert any_trip.sr <= any_trip.osr
    assert perfect[:6] == pytest.approx((100, 100, 0, 100, 100, 100), abs=1e-6)


def test_turning_ignores_jitter_and_the_seam_at_180_degrees():
    assert turning_deg(np.array([[0, 0], [0.1, 0.1], [1, 0], [1.1, -0.1], [1, 1]])) == pytest.approx(90)
    assert turning_deg(np.array([[0, 0], [-10, 0.1], [-20, 0]])) < 2


def test_the_bootstrap_draws_whole_sources():
    values = np.repeat(np.random.default_rng(0).normal(size=30), 40)
    (by_source,) = bootstrap([str(index // 40) for index in range(1200)], [values])
    assert by_source.mean == pytest.approx(values.mean())
    assert by_source.high - by_source.low == pytest.approx(2 * 1.96 * values.std() / math.sqrt(30), rel=0.05)
    assert math.isnan(bootstrap(["one"] * 1200, [values])[0].low)


def test_differences_are_paired_by_episode_and_grouped_by_the_reference():
    lines = [line(f"e{n}", "policy", route_m=5 * n, end_m=5 * n + n) for n in range(1, 7)]
    lines += [line(f"e{n}", "full", route_m=5 * n, end_m=5 * n + n - 1) for n in range(5, 0, -1)]
    estimates = Analysis([Result(**each) for each in lines]).estimates
    assert estimates[Key("full", "ne", "policy")] == pytest.approx((5, -1, -1, -1))
    assert estimates[Key("full", "sr", "policy")].mean == 20
    assert estimates[Key("full", "sr", "policy", "length", "20-30")][:2] == (2, 50)
    assert estimates[Key("full", "sr", "policy", "route", "Short (up to 20 m)")][:2] == (4, 25)


def test_an_episode_that_never_started_counts_as_a_failure():
    results = [Result(**line("a", end_m=9)), Result(**line("b", outcome="error", reference_m=[], path_m=[]))]
    estimates = Analysis(results).estimates
    assert (estimates[Key("m", "sr")].mean, estimates[Key("m", "ne")].mean) == (50, 1)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = "\ufeff" + (DATA / "episodes.jsonl").read_text().replace("\n", "\r\n\r\n")
    (tmp_path / "e.jsonl").write_bytes(text.encode())
    assert score(read_results(tmp_path / "e.jsonl")) == score(read_results(DATA / "episodes.jsonl"))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (line(), "line 2: episode 'e' of method 'm' is there twice"),
        (line("f", outcome="arrived"), "line 2: outcome: .*'arrived'"),
        (line("f", path_m=[[0, math.nan]]), "line 2: path_m.0.1"),
        (line("f", path_m=[[0, 0, 0]]), "line 2: path_m.0"),
        (line("f", reference_m=[]), "line 2: reference_m or path_m is empty"),
        (line("f", path_m=[[0, 0]] * (MAX_POINTS + 1)), "at most 10000"),
        ({"id": "f"}, "line 2: source: Field required"),
    ],
)
def test_a_bad_line_is_named(tmp_path, second, message):
    (tmp_path / "e.jsonl").write_text(f"{json.dumps(line())}\n{json.dumps(second)}\n")
    with pytest.raises(PreactError, match=message):
        read_results(tmp_path / "e.jsonl")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PreactError, match=r"no file .*e\.jsonl\. Give a run folder"):
        read_results(tmp_path / "e.jsonl")


def test_names_stay_text_in_csv_and_markdown():
    table = Table("t", "T", "", ["Method", "Gain"], [["=1+1|<b>[a](b)\x1b", -1.0]])
    assert table.csv().splitlines()[1] == "'=1+1|<b>[a](b)\x1b,-1.0"
    assert r"| =1+1\|\<b\>[a\](b)  | -1.00 |" in table.markdown()


def test_stops_must_be_made_in_order_and_an_absent_goal_must_not_be_found():
    line = {
        "id": "a",
        "source": "a",
        "method": "m",
        "reference_m": [[0, 0], [20, 0]],
        "path_m": [[0, 0], [10, 0], [20, 0]],
    }
    cases = [
        ({"outcome": "stopped", "stops_m": [[0, 1], [10, 1]]}, 100),
        ({"outcome": "stopped", "stops_m": [[10, 1], [0, 1]]}, 0),
        ({"outcome": "stopped", "is_absent": True}, 0),
        ({"outcome": "not_found", "is_absent": True}, 100),
    ]
    assert [score([Result.model_validate(line | given)])[0].sr for given, _ in cases] == [sr for _, sr in cases]
