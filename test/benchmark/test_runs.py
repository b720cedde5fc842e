"""Whole runs of `preact-nav bench`, with real worlds, perception and HTTP."""

import csv
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import datasets
import pytest
from bench_parts import guessing_server, on_server, walk_with_depth
from loopback import answering
from small_models import small_models

from preact_nav_core.benchmark import runner
from preact_nav_core.benchmark.methods import METHODS
from preact_nav_core.benchmark.suites import load_suite, read_seeds
from preact_nav_core.cli.bench import bench
from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.convert import convert
from preact_nav_core.recordings.sources.clip import Options
from preact_nav_core.runs import Run
from preact_nav_core.settings import Settings

BIN = Path(sys.executable).parent
WINDOWS = ["replay.window_m=8", "replay.window_stride_m=6", *small_models()]
PAPER = ["harness.mode=paper", "policy.name=straight", *WINDOWS]


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """Three windows: a straight one, one round a corner, and a straight one."""
    return str(walk_with_depth(tmp_path_factory.mktemp("bags") / "walk", 21))


@pytest.fixture(scope="module")
def plain(walk, tmp_path_factory):
    out = tmp_path_factory.mktemp("plain")
    with guessing_server() as address:
        bench(walk, out, "full", jobs=1, pairs=PAPER + on_server(address))
    return out


def command(suite, out, pairs, *options):
    return [BIN / "preact-nav", "bench", suite, "--out", out, *options, *(f"--set={pair}" for pair in pairs)]


def results(out):
    """All that a run recorded, less its timings."""
    episodes = sorted(Run(out).episodes(), key=lambda line: (line["id"], line["method"]))
    decisions = sorted(Run(out).decisions(), key=lambda line: (line["episode"], line["method"], line["step"]))
    for line in decisions:
        line.update(time_to_act_s=0, timings_s=0, cache_saved_s=0, gpu_peak_gib=0)
        line["calls"] = [call | {"seconds": 0, "cached": 0} for call in line["calls"]]
    return episodes, decisions, (out / "results/differences.csv").read_text()


def table(out, name):
    with (out / f"results/{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_run_has_its_tables_figures_and_links(plain):
    episodes, decisions, _ = results(plain)
    assert [line["success"] for line in episodes if line["method"] == "blind"].count(False) == 1
    assert all(line["protocol"]["max_decisions"] == 100 for line in episodes)
    assert [(row["Method"], row["Episodes"]) for row in table(plain, "scores")] == [("blind", "3"), ("full", "3")]
    calls = sum(len(line["calls"]) for line in decisions)
    assert float(table(plain, "effort")[1]["Prompt tokens"]) == pytest.approx(100 * calls / 3)
    failed = {(line["id"], line["method"]) for line in episodes if not line["success"]}
    assert {(line["episode"], line["method"]) for line in decisions if line["images"]} == failed
    page = (plain / "report.html").read_text()
    assert page.count("data:image/svg+xml") == 2
    for line in episodes:
        assert line["success"] or re.search(f'<a href="#[^"]+">{re.escape(line["id"])}</a>', page)


def test_a_killed_run_resumes_and_equals_the_plain_run(walk, plain, tmp_path):
    def kill_once_three_are_done():
        if process.returncode is None and len(list(Run(tmp_path).episodes())) >= 3:
            process.kill()

    with guessing_server(kill_once_three_are_done) as address:
        pairs = PAPER + on_server(address)
        process = subprocess.Popen(command(walk, tmp_path, pairs, "--methods=full", "--jobs=1"))
        assert process.wait() == -9
        kept = (tmp_path / "decisions.jsonl").read_bytes()
        with (tmp_path / "episodes.jsonl").open("a") as file:
            file.write('{"id": "cut sho')
        with pytest.raises(PreactError, match=r"harness\.budget=2, not 3"):
            bench(walk, tmp_path, "full", pairs=[*pairs, "harness.budget=3"])
        with pytest.raises(PreactError, match="episodes=3, not 2"):
            bench(walk, tmp_path, "full", limit=2, pairs=pairs)
        bench(walk, tmp_path, "full", jobs=3, pairs=pairs)
    assert (tmp_path / "decisions.jsonl").read_bytes().startswith(kept)  # timings and all, so nothing ran twice
    assert results(tmp_path) == results(plain)


def test_episodes_wait_for_the_server_together(walk, plain, tmp_path):
    together, arrivals = threading.Barrier(3, timeout=120), iter(range(3))
    with guessing_server(lambda: next(arrivals, None) is not None and together.wait()) as address:
        bench(walk, tmp_path, "full", jobs=6, pairs=[*PAPER, *on_server(address), "reasoner.deadline_s=200"])
    assert results(tmp_path) == results(plain)


def test_the_cache_repeats_a_run_without_the_server_and_keeps_its_times(walk, plain, tmp_path):
    with guessing_server(lambda: 1 / 0) as address:
        bench(walk, tmp_path, "full", cache=plain, pairs=PAPER + on_server(address))
    assert results(tmp_path) == results(plain)
    assert all(call["cached"] for line in Run(tmp_path).decisions() for call in line["calls"])
    for again, first in zip(table(tmp_path, "vlm_cost"), table(plain, "vlm_cost"), strict=True):
        assert 0.2 < float(again["Median (s)"]) / float(first["Median (s)"]) < 1.1


def test_a_cache_that_is_a_file_is_refused_before_the_run(walk, plain, tmp_path):
    with pytest.raises(PreactError, match="is a file"):
        bench(walk, tmp_path / "run", cache=plain / "replies.sqlite")
    assert not (tmp_path / "run").exists()


def test_a_failed_episode_is_recorded_and_the_rest_go_on(walk, tmp_path):
    bench(walk, tmp_path, "policy", pairs=[*WINDOWS, "policy.name=bench_parts:BreaksAtTheCorner"])
    lines = [line for line in Run(tmp_path).episodes() if line["method"] == "policy"]
    assert [line["outcome"] for line in lines] == ["stopped", "off_route", "error"]
    assert "the corner" in lines[2]["reason"]
    assert [row["Errors"] for row in table(tmp_path, "scores")] == ["0", "1"]


def test_a_refusing_server_stops_the_run_and_its_errors_can_be_retried(walk, plain, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "MAX_ERRORS_IN_A_ROW", 2)
    with answering(lambda *_: (401, {"error": {"message": "no key"}})) as address:
        with pytest.raises(PreactError, match=r"2 errors in a row of full.*--retry-errors"):
            bench(walk, tmp_path, "full", jobs=1, pairs=PAPER + on_server(address))
        with pytest.raises(PreactError, match="Every episode of full ended in an error"):
            bench(walk, tmp_path, "full", pairs=PAPER + on_server(address))
    with guessing_server() as address:
        bench(walk, tmp_path, "full", retry_errors=True, pairs=PAPER + on_server(address))
    assert results(tmp_path) == results(plain)


def test_a_baselines_changes_are_counted(walk, tmp_path):
    with guessing_server() as address:
        bench(walk, tmp_path, "direct_vlm", pairs=PAPER + on_server(address))
    blind, baseline = table(tmp_path, "changes")
    revised = sum(line["executed_index"] for line in Run(tmp_path).decisions())
    assert (blind["Changed"], int(baseline["Changed"]), int(baseline["VLM"])) == ("0", revised, revised)
    assert revised > 0


def test_grounded_episodes_that_lost_the_vlm_are_flagged_and_can_be_retried(walk, tmp_path):
    pairs = [*WINDOWS, "reasoner.review_all=true"]
    with answering(lambda *_: (401, {"error": {"message": "no key"}})) as address:
        bench(walk, tmp_path, "full", limit=1, pairs=pairs + on_server(address))
    assert "The VLM was late or dead" in (tmp_path / "report.html").read_text()
    with guessing_server() as address:
        bench(walk, tmp_path, "full", limit=1, retry_errors=True, pairs=pairs + on_server(address))
    assert "The VLM was late or dead" not in (tmp_path / "report.html").read_text()


def test_probes_are_reported_and_leave_the_episode_alone(walk, plain, tmp_path):
    with guessing_server() as address:
        bench(walk, tmp_path, "full", pairs=[*PAPER, *on_server(address), "bench.probe_every=1"])
    episodes, decisions, _ = results(tmp_path)
    probes = [line.pop("probes") for line in decisions if line["method"] == "full"]
    assert (episodes, decisions) == results(plain)[:2]
    assert int(table(tmp_path, "probes")[0]["Pairs"]) == sum("memory_assessment" in each for each in probes) > 0


@contextmanager
def two_ray_nodes():
    """On loopback, and asking nothing of any other address."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        # Without this file, a head node asks cloud metadata services where it runs, even with statistics off.
        (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        quiet = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_TMPDIR": str(home)}
        # It also tells Ray's makers that statistics are off, unless it is given nowhere to send that.
        environment = os.environ | quiet | {"HOME": str(home), "RAY_USAGE_STATS_REPORT_URL": "nowhere"}
        nodes = stack.enter_context(
            subprocess.Popen([sys.executable, "-c", _CLUSTER], env=environment, stdin=-1, stdout=-1, text=True)
        )
        yield next(line.split()[1] for line in nodes.stdout if line.startswith("ready")), environment


_CLUSTER = """
import sys
from ray.cluster_utils import Cluster

node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 80 * 2**20, "node_ip_address": "127.0.0.1"}
cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
cluster.add_node(**node)
print("ready", cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


def test_a_run_on_two_ray_nodes_equals_the_plain_run(walk, plain, tmp_path):
    pytest.importorskip("ray")
    with two_ray_nodes() as (cluster, environment), guessing_server() as address:
        options = "--methods=full", "--jobs=1", f"--ray={cluster}"
        subprocess.run(command(walk, tmp_path, PAPER + on_server(address), *options), env=environment, check=True)
        logs = Path(environment["RAY_TMPDIR"]).glob("ray/session_latest/logs/worker-*.out")
        assert sum(":actor_name:Worker" in log.read_text() for log in logs) == 2
    assert results(tmp_path) == results(plain)
    assert (tmp_path / "replies.sqlite").exists()


def test_the_controls_run_in_the_simulator(tmp_path):
    pairs = ["sim.max_decisions=2", "sim.width=160", "reasoner.review_all=true", *small_models()]
    bench("sim", tmp_path, "no_vlm,random_vlm,silent_vlm", seeds="1", jobs=2, pairs=pairs)
    lines = list(Run(tmp_path).episodes())
    assert [line["outcome"] for line in lines] == ["out_of_decisions"] * 4
    assert [row["Method"] for row in table(tmp_path, "effort") if row["Unanswered"] != "0"] == ["silent_vlm"]
    assert all(0 < line["measures"]["moving_s"] < line["measures"]["simulated_s"] for line in lines)
    assert {(row["Family"], row["Other"]) for row in table(tmp_path, "families")} == {("name", "1")}


def test_wrong_sentence_gives_each_episode_the_next_ones_words(walk):
    suite = load_suite("sim", Settings(), "0:2")
    assert [job.sentence for job in runner.plan(suite, ["wrong_sentence"])] == [
        task.sentence() for task in reversed(suite.tasks)
    ]
    with pytest.raises(PreactError, match="needs a sentence in every episode"):
        runner.plan(load_suite(walk, Settings()), ["wrong_sentence"])


def test_seeds_take_the_families_in_turn():
    assert [task.family for task in load_suite("sim", Settings(), "0:4", families="Route, plain").tasks] == [
        "plain",
        "route",
    ] * 2
    assert len({task.family for task in load_suite("sim", Settings(), "0:9").tasks}) == 9
    with pytest.raises(PreactError, match="no family 'rout'"):
        load_suite("sim", Settings(), families="rout")


def test_seeds():
    assert read_seeds("7, 2:4,3") == [2, 3, 7]
    for text in ("3:3", "5:2", "-1", "0-60", "1:", "0:9999999999"):
        with pytest.raises(PreactError, match="--seeds"):
            read_seeds(text)


def converted(layout, folder):
    convert(layout(folder / "data"), folder / "bags", Options())
    return str(folder / "bags")


@pytest.mark.parametrize(("layout", "max_decisions"), [(datasets.urbannav, 25), (datasets.citywalker, 100)])
def test_converted_data_sets_run(layout, max_decisions, tmp_path):
    bench(converted(layout, tmp_path), tmp_path / "run", "policy", limit=1, pairs=["policy.name=straight"])
    for line in Run(tmp_path / "run").episodes():
        assert (line["outcome"] != "error", line["protocol"]["max_decisions"]) == (True, max_decisions)
        assert bool(line["goal"]["text"]) == (layout is datasets.urbannav)


@pytest.mark.slow
@pytest.mark.timeout(7200)
@pytest.mark.parametrize("layout", [datasets.urbannav, datasets.citywalker])
def test_every_method_completes_an_episode_with_a_real_vlm(layout, tmp_path):
    methods = [name for name in METHODS if name != "wrong_sentence"]
    pairs = ["replay.window_m=5", "replay.max_lead_s=5", "policy.name=straight", "reasoner.deadline_s=600"]
    pairs += ["replay.walking_speed_mps=0.7", "replay.max_stray_m=0.3"]  # short episodes
    pairs += ["reasoner.review_all=true"]  # or a clear path would need no VLM
    bench(converted(layout, tmp_path), tmp_path / "run", ",".join(methods), limit=1, pairs=pairs)
    assert Counter(line["outcome"] != "error" for line in Run(tmp_path / "run").episodes()) == {True: len(methods)}
    assert all(row["Unanswered"] == "0" for row in table(tmp_path / "run", "effort") if row["Method"] != "silent_vlm")


@pytest.mark.slow
def test_blind_fails_the_turning_windows_of_a_real_walk(shared_data, tmp_path):
    convert(shared_data / "walks/oxford_campus_walk", tmp_path / "walk.mcap", Options(height_m=1.7, fov_deg=92))
    bench(str(tmp_path / "walk.mcap"), tmp_path / "run", "blind")
    turning = [row for row in table(tmp_path / "run", "episodes") if float(row["turning_deg"]) > 90]
    assert turning
    assert all(float(row["sr"]) == 0 for row in turning)


def test_an_exact_goal_in_the_simulator_leaves_room_for_the_odometrys_drift():
    exact = Settings().changed({"sim.exact_goal": True})
    radii_m = [load_suite("sim", each, "0").settings.harness.goal_radius_m for each in (exact, Settings())]
    assert radii_m == [exact.harness.goal_radius_m, 3.0]
