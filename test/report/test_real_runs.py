"""Pages of whole runs, made by the real simulator, loop and writer, in a real browser."""

import shutil
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from bench_parts import walk_with_depth
from released import RELEASED
from small_models import small_models

from preact_nav_core.assembly import load_parts
from preact_nav_core.cli import app
from preact_nav_core.perception.measurement import Detection
from preact_nav_core.report.page import write_report
from preact_nav_core.report.writer import RunWriter
from preact_nav_core.runs import Run, snapshot
from preact_nav_core.settings import load_settings
from preact_nav_core.worlds.sim.episode import run_episode
from preact_nav_core.worlds.sim.simulator import with_simulated_sensors

WIDTHS = (390, 1024, 1400)
LIGHT = ("sim.width=320", "sim.family=plain", "sim.people=false", "sim.clutter=false")
SIGN = "<b>CAFÉ</b>"


class Sees:
    """The real ground. Whatever is sought, it finds at one place, or nowhere."""

    def __init__(self, perception, place_m):
        self.reset, self._measure, self._place_m = perception.reset, perception.measure, place_m

    def measure(self, frame, search=None):
        measurement = self._measure(frame)
        if self._place_m is None:
            return measurement
        bearing_rad, range_m = frame.pose.bearing_to(self._place_m), frame.pose.distance_to(self._place_m)
        found = Detection((120, 40, 200, 110), bearing_rad, range_m, 0.1, "depth", 1.0, 3.0, text=SIGN)
        return replace(measurement, detections=(replace(found, picture=frame.rgb[40:110, 120:200]),))


def simulate(folder, *pairs, sees_m=None, text=""):
    settings = with_simulated_sensors(load_settings("cpu", [*LIGHT, *small_models(), *pairs]))
    parts = load_parts(settings)
    parts = replace(parts, perception=Sees(parts.perception, sees_m))
    with RunWriter(folder, settings, "sim", bag=False) as writer:
        result = run_episode(settings, parts, 0, lambda each: writer.add_decision(snapshot(each, "sim-0")), text=text)
        writer.add_episode(result.snapshot("full", scored=not text))
    return writer.report_path


def options(*pairs):
    return [f"--set={pair}" for pair in (*pairs, *small_models())]


@pytest.fixture(scope="module")
def wrong_stop(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("wrong_stop"), sees_m=(5.0, 0.0))


@pytest.fixture(scope="module")
def not_found(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("not_found"), "harness.search_m=5")


@pytest.fixture(scope="module")
def previews(tmp_path_factory):
    scripted = "reasoner.name=scripted_parts:Reasoner", "policy.name=scripted_parts:Policy"
    return simulate(tmp_path_factory.mktemp("previews"), *scripted, "sim.max_decisions=3", text="the preview cinema")


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("killed")
    program = [sys.executable, "-c", "from preact_nav_core.cli import main; main()"]
    with subprocess.Popen([*program, "sim", "--out", folder, *options(*LIGHT)]) as process:
        lines = folder / "decisions.jsonl"
        while process.poll() is None and not (lines.exists() and lines.read_bytes().count(b"\n") >= 2):
            time.sleep(0.05)
        process.kill()
    assert not (folder / "report.html").exists()
    return write_report(Run(folder))


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark")
    suite = ["bench", "sim", "--seeds", "0:2", "--methods", "full", "--jobs", "1"]
    app([*suite, "--out", str(folder), *options("sim.width=320", "sim.max_decisions=2")], standalone_mode=False)
    return folder / "report.html"


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    bag, folder = walk_with_depth(tmp_path_factory.mktemp("bags") / "walk", 12, 0.0), tmp_path_factory.mktemp("replay")
    app(["replay", str(bag), "--position", "6", "0", "--out", str(folder), *options()], standalone_mode=False)
    return folder / "report.html"


def test_a_wrong_stop_is_called_one_and_shows_what_was_taken_for_the_goal(browser, wrong_stop):
    browser.open(wrong_stop)
    assert browser.text("ending").startswith("Wrong stopThe robot believes that it arrived. But the goal is")
    assert "Arrived" not in browser.value("document.body.innerText")
    assert (browser.shows("#arrival"), browser.text("ground-name")) == (False, "Costmap")
    assert "Route to the candidate" in browser.text("proposed")

    last = list(Run(wrong_stop.parent).decisions())[-1]
    assert browser.click("#why") == last["step"] > 0
    assert f"Its sign reads “{SIGN}”." in browser.text("grounds")
    assert browser.value("document.querySelector('#steps .now').textContent") == last["instruction"]["steps"][-1]
    browser.wait_for("document.getElementById('taken').naturalWidth === 80")

    (candidate,) = last["candidates"]
    assert f"{candidate['label']} {candidate['probability']:.0%}“{SIGN}”" in browser.text("seen")
    view, box = browser.box("#seen image"), browser.box("#seen .stroke.candidate")
    scale = 320 / view["width"]
    drawn_px = [scale * (box[side] - view[origin]) for side, origin in (("left", "x"), ("top", "y"), ("right", "x"))]
    assert drawn_px == pytest.approx([120, 40, 200], abs=2)


def test_a_search_that_ended_says_why(browser, not_found):
    browser.open(not_found)
    assert browser.text("ending").startswith("Did not find the goalThe robot did not find")
    assert "harness.search_m" in browser.text("ending")
    assert (browser.shows("#why"), browser.text("candidates")) == (False, "None.")
    assert browser.click("[data-tag=failed]") == len(list(Run(not_found.parent).decisions())) - 1


def test_previews_are_shown_with_both_reviews(browser, previews):
    browser.open(previews)
    browser.wait_for("[...document.querySelectorAll('#predicted img')].filter(each => each.naturalWidth).length === 4")
    assert browser.value("[...document.querySelectorAll('#reviews .badge')].map(each => each.textContent)")[:2] == [
        "unresolved",
        "supported",
    ]


def test_a_killed_run_is_unfinished(browser, killed):
    browser.open(killed)
    assert browser.text("ending").startswith("UnfinishedNo ending was recorded")
    assert browser.press("End") >= 1


def test_a_benchmark_spells_out_its_metrics_and_leads_to_a_failed_episode(browser, benchmark):
    browser.open(benchmark)
    assert "SPL is success weighted by path length" in browser.text("summary")
    browser.click("#summary details[open] tr:last-child a")
    browser.wait_for(
        "location.hash.includes('sim-1') && document.getElementById('viewer').getBoundingClientRect().y < 99"
    )
    (episode,) = (
        each for each in Run(benchmark.parent).episodes() if (each["id"], each["method"]) == ("sim-1", "full")
    )
    assert browser.text("goal").startswith(episode["goal"]["text"])
    assert browser.text("ending") == "Out of decisionsThe goal was not reached in 2 decisions."


def test_a_replay_says_where_it_would_have_stopped(browser, replay):
    browser.open(replay)
    first = next(line["step"] for line in Run(replay.parent).decisions() if line["stopped"])
    assert browser.text("ending").startswith(f"Would have stoppedFirst at decision {first + 1},")
    assert browser.click("#why") == first
    assert "from the goal's position" in browser.text("grounds")


def test_every_decision_of_a_released_folder_is_drawn(browser, tmp_path):
    browser.open(write_report(Run(shutil.copytree(RELEASED / "run", tmp_path / "run"))))
    for _ in range(2):
        assert browser.text("ending").startswith("Out of decisions")
        for step in range(4):
            assert (browser.step, "Policy" in browser.text("seen")) == (step, True)
            browser.click("#next")
        browser.press("]")


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("run", ["wrong_stop", "not_found", "previews", "killed", "benchmark", "replay"])
def test_nothing_is_cut_off_and_the_reviews_are_near_the_view(browser, request, run, width):
    browser.open(request.getfixturevalue(run), width=width)
    assert browser.value("document.documentElement.scrollWidth") <= width
    assert browser.value("(each => each.scrollWidth <= each.clientWidth)(document.getElementById('headline'))")
    assert browser.shows(".verdicts")
    assert browser.box(".reviews")["top"] - browser.box("#seen")["bottom"] < 100
