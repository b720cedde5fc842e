"""The page's controls, in a real browser."""

import re
import shutil

import pytest
from run_builders import add_episode, ended, write_run

from preact_nav_core.report import page
from preact_nav_core.report.writer import RunWriter
from preact_nav_core.runs import Run
from preact_nav_core.settings import Settings

MARKUP = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> <!-- & é'
ODD_ID = "b&c #1"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    with RunWriter(tmp_path_factory.mktemp("run"), Settings(), "sim", {"goal": MARKUP}, bag=False) as writer:
        add_episode(writer, "a", steps=10, text=MARKUP)
        add_episode(writer, ODD_ID, outcome="collided", steps=3, text="the blue door")
        writer.add_episode(ended("never started", outcome="error", path_m=None, reference_m=None))
    return writer.report_path


def test_keys_step_through_every_decision_and_markup_stays_text(browser, report):
    browser.open(report)
    assert [browser.press("ArrowRight") for _ in range(10)] == [*range(1, 10), 9]
    assert browser.text("headline").startswith("Turning 57° right. The policy was overruled")
    assert [browser.press(key) for key in ("ArrowLeft", "Home", "End")] == [8, 0, 9]
    assert browser.text("goal") == MARKUP
    assert all(MARKUP in browser.text(name) for name in ("reviews", "memory", "calls", "candidates"))
    assert browser.value("window.ran") is None


def test_a_preview_is_shown_beside_what_came_next(browser, report):
    browser.open(report, "#episode=a&step=3")
    browser.wait_for("[...document.querySelectorAll('.picture img')].filter(i => i.naturalWidth).length === 5")
    came_next = browser.value("document.querySelector('#came-next img').src")
    browser.press("ArrowRight")
    assert browser.value("document.querySelector('#seen image').href.baseVal") == came_next


@pytest.mark.parametrize(("tag", "steps"), [("revised", [1, 6]), ("previewed", [3, 8]), ("overruled", [1, 4])])
def test_a_filter_skips_the_other_decisions(browser, report, tag, steps):
    browser.open(report)
    assert [browser.click(f"[data-tag={tag}]"), browser.press("ArrowRight")] == steps


def test_the_map_and_the_timeline_lead_to_decisions(browser, report):
    browser.open(report)
    assert browser.click("#map .dot:nth-of-type(7)") == 6
    assert browser.value("document.getElementById('cursor').x.baseVal.value") == 6
    assert browser.click("#timeline g:nth-of-type(3)") == 2
    browser.wait_for("location.hash.endsWith('step=2')")


def test_links_lead_to_episodes_even_one_without_decisions(browser, report):
    browser.open(report, page.find_episodes(Run(report.parent), ODD_ID)[0].link)
    assert browser.text("goal") == "the blue door"
    assert browser.click("[data-tag=failed]") == 2
    browser.press("]")
    assert browser.text("headline") == "No decision was recorded."


def test_a_link_to_an_episode_that_is_not_on_the_page_shows_no_other(browser, report):
    browser.open(report, "#episode=%3Cb%3Elost&step=2")
    assert (browser.text("missing-id"), browser.shows("#goal"), browser.shows("#seen")) == ("<b>lost", False, False)
    browser.press("]")
    assert (browser.shows("#missing"), browser.shows("#seen"), browser.text("goal")) == (False, True, MARKUP)


def test_play_starts_again_from_the_end_and_can_be_paused(browser, report):
    browser.open(report, "#episode=a&step=9")
    assert browser.click("#play") < 9
    assert browser.text("play") == "Pause"
    browser.click("#play")
    assert browser.text("play") == "Play"


def test_the_page_fits_a_phone(browser, report):
    browser.open(report, "#episode=a&step=1", width=360)
    assert browser.value("document.documentElement.scrollWidth") <= 360


def test_a_run_without_its_images_still_has_a_page(browser, tmp_path):
    shutil.rmtree(write_run(tmp_path) / "images")
    browser.open(page.write_report(Run(tmp_path)))
    assert [browser.press("ArrowRight") for _ in range(4)] == [1, 2, 3, 4]


def test_a_full_page_keeps_failed_episodes_and_others_get_their_own(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_PAGE_BYTES", 1000)
    with RunWriter(tmp_path, Settings(), "sim", bag=False) as writer:
        add_episode(writer, "a", steps=1, text="the good one")
        add_episode(writer, "b", outcome="blocked", steps=1, text="the bad one")
    own = page.write_report(Run(tmp_path), "a").read_text()
    whole = writer.report_path.read_text()
    assert ("the bad one" in whole, "the good one" in whole, "1 more did not fit" in whole) == (True, False, True)
    assert ("the bad one" in own, "the good one" in own) == (False, True)


def test_methods_take_turns_on_a_full_page(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_PAGE_EPISODES", 2)
    with RunWriter(tmp_path, Settings(), "sim", bag=False) as writer:
        for episode, method in (("a", "blind"), ("b", "blind"), ("c", "blind"), ("c", "full")):
            add_episode(writer, episode, method, "blocked", steps=1, text=f"goal {episode} of {method}")
    assert set(re.findall(r"goal . of \w+", writer.report_path.read_text())) == {"goal a of blind", "goal c of full"}
