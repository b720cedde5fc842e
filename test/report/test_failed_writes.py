"""A limit on the size of files stands in for a full disk."""

import resource
from contextlib import contextmanager

import datasets
import pytest
from run_builders import write_run

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.convert import Options, convert
from preact_nav_core.report.episodes import find_episodes
from preact_nav_core.report.page import write_report
from preact_nav_core.report.video import write_video
from preact_nav_core.runs import Run


@contextmanager
def failing_after(size_bytes, name):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        with pytest.raises(PreactError, match=f"{name}.* could not be written.*Make room"):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_video_that_is_cut_short_is_an_error_and_is_not_kept(suffix, tmp_path):
    run = Run(write_run(tmp_path / "run", steps=2))
    whole, cut = tmp_path / f"whole{suffix}", tmp_path / f"cut{suffix}"
    write_video(run, find_episodes(run), whole, 2, lambda: None)
    for size_bytes in (1000, whole.stat().st_size - 300):
        with failing_after(size_bytes, cut.name):
            write_video(run, find_episodes(run), cut, 2, lambda: None)
    assert set(tmp_path.iterdir()) == {run.folder, whole}


def test_a_page_that_cannot_be_rebuilt_stays_as_it_was(tmp_path):
    page = write_run(tmp_path, steps=1) / "report.html"
    before = page.read_bytes()
    with failing_after(1000, page.name):
        write_report(Run(tmp_path))
    assert page.read_bytes() == before


@pytest.mark.parametrize("size_bytes", [100, 8000, 30_000])
def test_a_run_names_its_folder(size_bytes, tmp_path):
    with failing_after(size_bytes, "full"):
        write_run(tmp_path / "full", bag=True)


def test_a_data_set_is_not_reported_as_converted_but_for_some_clips(tmp_path):
    source = datasets.citywalker(tmp_path / "source", 6, 90)
    with failing_after(1000, "bags"):
        convert(source, tmp_path / "bags", Options())
    assert not list((tmp_path / "bags").iterdir())
