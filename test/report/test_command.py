import cv2
import pytest
from run_builders import write_run
from typer.testing import CliRunner

from preact_nav_core.cli import app
from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.errors import PreactError


def report(*arguments):
    return CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False)


def test_the_page_is_rebuilt_from_the_folder(tmp_path):
    page = write_run(tmp_path) / "report.html"
    first = page.read_bytes()
    page.unlink()
    assert str(page) in report(tmp_path).stdout
    assert page.read_bytes() == first
    with pytest.raises(PreactError, match=r"no episode 'wlak'.*walk"):
        report(tmp_path, "--episode", "wlak")


@pytest.mark.parametrize("name", ["run.mp4", "run.webm"])
def test_a_video_has_a_frame_for_each_decision_and_replaces_nothing(tmp_path, name):
    report(write_run(tmp_path), "--video", tmp_path / name)
    video = cv2.VideoCapture(str(tmp_path / name))
    assert [video.read()[0] for _ in range(6)] == [True] * 5 + [False]
    with pytest.raises(PreactError, match="already exists"):
        report(tmp_path, "--video", tmp_path / name)


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_progress_shows_model_text_as_text(capsys, monkeypatch, terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    with ProgressBar("Deciding", 1) as progress:
        progress.advance("[/bold] :smile: \x1b]0;title")
    out, err = capsys.readouterr()
    assert out == ""
    assert "Deciding 1/1" in err
    assert "[/bold] :smile:  ]0;title" in err
