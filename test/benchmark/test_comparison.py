"""`preact-nav score` on several runs, and its LaTeX."""

import json
import re
import shutil
from pathlib import Path

import pytest

from preact_nav_core.benchmark.analysis import Key
from preact_nav_core.benchmark.comparison import compare, read_runs
from preact_nav_core.benchmark.statistics import Estimate
from preact_nav_core.cli.score import score
from preact_nav_core.errors import PreactError
from preact_nav_core.report.benchmark.latex import latex
from preact_nav_core.report.benchmark.table import Table

RELEASED = Path(__file__).parents[1] / "data/released/run"
MARKUP = r"=<script>\input{x} $a_b$ 5% & [1](2)"


def write(folder, successes, route_m=10, settings=None):
    """Four episodes of each method, of which the first so many succeed."""
    folder.mkdir(parents=True)
    lines = [
        {"id": n, "source": n, "method": method, "outcome": "stopped" if n < count else "blocked"}
        | dict.fromkeys(("reference_m", "path_m"), ((0, 0), (route_m, 0)))
        for method, count in successes.items()
        for n in range(4)
    ]
    (folder / "episodes.jsonl").write_text("\n".join(map(json.dumps, lines)))
    if settings is not None:
        info = json.loads((RELEASED / "run.json").read_text())
        info["settings"] |= settings
        (folder / "run.json").write_text(json.dumps(info))
    return folder


@pytest.fixture
def runs(tmp_path):
    return [
        write(tmp_path / "a", {"blind": 0, "policy": 1, "full": 2}, settings={"harness.budget": 2}),
        write(tmp_path / "b", {"blind": 0, "policy": 1, "full": 4}, settings={"harness.budget": 3}),
        write(tmp_path / "c", {"blind": 0, "full": 3}, settings={"harness.budget": 1}),
    ]


def gains(analysis):
    return {(method, versus): analysis.estimates[Key(method, "sr", versus)].mean for method, versus in analysis.pairs}


def test_a_method_is_paired_with_itself_in_the_first_run_and_with_its_baseline(runs):
    assert gains(compare(read_runs(runs))) == {
        ("b: policy", "a: policy"): 0,
        ("b: full", "a: full"): 50,
        ("c: full", "a: full"): 25,
        ("a: full", "a: policy"): 25,
        ("b: full", "b: policy"): 75,
        ("c: full", "a: policy"): 50,
    }
    assert {versus for _, versus in compare(read_runs(runs), "b: full").pairs} == {"b: full"}


def test_one_id_with_two_routes_is_not_paired(tmp_path, capsys):
    paths = [write(tmp_path / "a", {"full": 1}), write(tmp_path / "b", {"full": 4}, route_m=12)]
    assert compare(read_runs(paths)).estimates[Key("b: full", "sr", "a: full")].n == 0
    score(paths)
    assert "did not all run the same episodes" in capsys.readouterr().out


def test_runs_are_named_by_their_folder_file_or_path(tmp_path):
    paths = [write(tmp_path / name, {"full": 1}) for name in ("x/run", "y/run", "z")]
    paths += [shutil.copy(paths[2] / "episodes.jsonl", tmp_path / "theirs.jsonl")]
    paths[2] /= "episodes.jsonl"
    assert [run.name for run in read_runs(paths)] == [str(paths[0]), str(paths[1]), "z", "theirs"]


def test_each_form_of_output_tells_the_runs_apart(runs, capsys):
    score(runs)
    assert re.search(r"\| harness.budget \| 2 +\| 3 +\| 1 +\|", capsys.readouterr().out)
    score(runs, as_json=True)
    assert json.loads(capsys.readouterr().out)["b: full"]["minus"]["a: full"]["sr"]["mean"] == 50
    score(runs, each=True)
    assert {json.loads(line)["run"] for line in capsys.readouterr().out.splitlines()} == {"a", "b", "c"}
    score(runs, as_latex=True)
    assert "\nb: full & 4 & 100.00 & " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"names": ["one"]}, "3 runs and 1 of --name"),
        ({"names": ["x", "y", "x"]}, "Two runs are called 'x'"),
        ({"baseline": "polcy"}, "No run has the method 'polcy'. Choose one of: blind, policy"),
        ({"as_json": True, "as_latex": True}, "--json and --latex"),
        ({"out": RELEASED}, "new or empty folder"),
    ],
)
def test_a_mistake_is_named(runs, options, words):
    with pytest.raises(PreactError, match=words):
        score(runs, **options)


def test_the_page_has_a_curve_over_the_one_setting_that_differs_and_names_stay_text(runs, tmp_path):
    out = tmp_path / "new/out"
    score(runs, names=[MARKUP, "b", "c"], out=out)
    page = (out / "comparison.html").read_text()
    assert page.count("data:image/svg+xml") == 2
    assert "Success against harness.budget" in page
    assert "<script" not in page + (out / "results.md").read_text().replace(r"\<", "")
    assert (out / "what_differs.csv").read_text().startswith("Name,'=")
    assert r"\input" not in "".join(path.read_text() for path in out.glob("*.tex"))


def test_a_released_run_is_compared_with_its_costs(tmp_path):
    bare = shutil.copy(RELEASED / "episodes.jsonl", tmp_path / "bare.jsonl")
    score([RELEASED, bare], out=tmp_path / "out")
    assert "run: random_vlm,4.0," in (tmp_path / "out/effort.csv").read_text()
    assert "bare: random_vlm,run: random_vlm,1,0.0" in (tmp_path / "out/differences.csv").read_text()
    assert not (tmp_path / "out/curve.svg").exists()


def test_latex_spells_names_out_and_gives_numbers_a_minus_sign():
    rows = [["[a_b] 5% & \\x{^^}\n---", Estimate(3, -1.0, -2.0, 0.5)]]
    lines = latex([Table("t", "T", "95%", ["#", "ΔSR"], rows)]).splitlines()
    name = r"{[}a\_b{]} 5\% \& \textbackslash{}x\{\textasciicircum{}\textasciicircum{}\} -{}-{}-"
    assert rf"{name} & $-$1.00 [$-$2.00, 0.50] \\" in lines
    assert {r"\# & $\Delta$SR \\", r"\caption{T. 95\%}", r"\begin{tabular}{lr}"} <= set(lines)


def test_an_oracles_figures_are_called_upper_bounds_in_every_caption(runs, tmp_path, capsys):
    score(runs, as_latex=True)
    assert "upper bound" not in capsys.readouterr().out
    score([write(tmp_path / "d", {"policy": 1, "oracle_vlm": 4})], as_latex=True, groups=True)
    captions = [line for line in capsys.readouterr().out.splitlines() if line.startswith(r"\caption")]
    assert ["upper bounds" in caption for caption in captions] == [True] * 5
