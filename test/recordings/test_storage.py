import json
import re
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from bags import drive, write_mcap, write_ros1, write_rosbag2
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from preact_nav_core.cli import app
from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.contents import contents
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.recordings.storage import Bag, find_bags
from preact_nav_core.settings import Settings

ROWS = drive(12)
FILES = {
    "mcap": lambda path: write_mcap(path / "a.mcap", ROWS),
    "mcap zstd": lambda path: write_mcap(path / "a.mcap", ROWS, "ZSTD"),
    "mcap lz4": lambda path: write_mcap(path / "a.mcap", ROWS, "LZ4"),
    "mcap unchunked": lambda path: write_mcap(path / "a.mcap", ROWS, use_chunking=False),
    "db3": lambda path: write_rosbag2(path / "a", ROWS, "SQLITE3") / "a.db3",
    "ros1": lambda path: write_ros1(path / "a.bag", ROWS),
    "ros1 bz2": lambda path: write_ros1(path / "a.bag", ROWS, "BZ2"),
    "ros1 lz4": lambda path: write_ros1(path / "a.bag", ROWS, "LZ4"),
}


def split_without_metadata(path):
    for part in range(len(ROWS) // 3 + 1):
        write_mcap(path / f"{path.name}_{part}.mcap", ROWS[3 * part : 3 * part + 3])
    return path


def humble(path):
    """No message definitions, and a type that nobody knows."""
    folder = write_rosbag2(path / "a", ROWS, "SQLITE3")
    (folder / "metadata.yaml").unlink()
    with closing(sqlite3.connect(folder / "a.db3")) as database:
        database.executescript(
            "DROP TABLE message_definitions; ALTER TABLE topics DROP COLUMN type_description_hash;"
            "INSERT INTO topics VALUES (99, '/motors', 'acme/msg/Motors', 'cdr', '');"
            "INSERT INTO messages (topic_id, timestamp, data) VALUES (99, 100000000000, x'0001')"
        )
    return folder


FOLDERS = {
    "folder": lambda path: write_rosbag2(path / "a", ROWS),
    "metadata.yaml": lambda path: write_rosbag2(path / "a", ROWS) / "metadata.yaml",
    "compressed files": lambda path: write_rosbag2(path / "a", ROWS, "SQLITE3", "FILE"),
    "compressed messages": lambda path: write_rosbag2(path / "a", ROWS, "SQLITE3", "MESSAGE"),
    "split": split_without_metadata,
    "humble": humble,
}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def data(path):
    return [(message.topic.name, bytes(message.data)) for message in Bag(path).messages()]


@pytest.mark.parametrize("form", FILES | FOLDERS)
def test_every_form_gives_the_same_frames_and_is_left_as_it_was(form, tmp_path):
    path = (FILES | FOLDERS)[form](tmp_path)
    before = snapshot(tmp_path)
    recording = Recording(path, Settings())
    frames = [recording.frame(index) for index in reversed(range(len(recording.trajectory)))][::-1]
    assert [(each.stamp_s, each.pose.x_m, each.rgb[0, -1, 1]) for each in frames] == [
        (100 + i, i / 2, i) for i in range(12)
    ]
    assert (frames[0].camera.fy, frames[0].camera.mount.height_m) == (51, 0.9)
    assert (recording.warnings, snapshot(tmp_path)) == ([], before)


@pytest.mark.parametrize("form", FILES)
def test_a_file_cut_short_gives_its_intact_part_with_a_warning(form, tmp_path):
    path = FILES[form](tmp_path)
    whole, stored = data(path), path.read_bytes()
    path.write_bytes(stored[: len(stored) * 6 // 10])
    before, kept = snapshot(tmp_path), data(path)
    assert 3 < len(kept) < len(whole)
    assert kept == whole[: len(kept)]
    assert "cut short" in contents(path)["warnings"][0]
    assert Recording(path, Settings()).frame(0).stamp_s == 100
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("form", ["mcap", "mcap zstd", "db3", "ros1", "ros1 lz4"])
def test_damage_anywhere_is_a_message_and_never_a_crash(form, tmp_path):
    path = FILES[form](tmp_path)
    stored = path.read_bytes()

    @given(st.integers(0, 2**32), st.binary(min_size=1, max_size=16), st.booleans())
    def damaged(seed, junk, is_cut):
        at = seed * 7919 % len(stored)
        path.write_bytes(stored[:at] + (b"" if is_cut else junk + stored[at + len(junk) :]))
        with suppress(PreactError):
            found = contents(path)
            if is_cut:
                assert found["warnings"] or sum(each["count"] for each in found["topics"].values()) == len(ROWS)
            Recording(path, Settings()).frame(0)

    damaged()


def test_a_damaged_chunk_loses_only_its_own_messages(tmp_path):
    path = FILES["mcap"](tmp_path)
    whole, stored = data(path), bytearray(path.read_bytes())
    stored[5000] ^= 1
    path.write_bytes(stored)
    kept = data(path)
    assert kept == whole[-len(kept) :]
    assert "1 damaged chunk" in contents(path)["warnings"][0]


def test_messages_in_a_write_ahead_log_are_read_without_touching_it(tmp_path):
    folder = humble(tmp_path)
    with closing(sqlite3.connect(folder / "a.db3", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (99, 100000000000, x'0001')")
        crashed = shutil.copytree(folder, tmp_path / "crashed")
    before = snapshot(crashed)
    assert contents(crashed)["topics"]["/motors"] == {"type": "acme/msg/Motors", "count": 2}
    assert snapshot(crashed) == before


def test_a_missing_part_is_named(tmp_path):
    folder = write_rosbag2(tmp_path / "a", ROWS)
    (folder / "a.mcap").unlink()
    write_mcap(folder / "b.mcap", ROWS[:5])
    assert re.search(r"missing: a\.mcap.*37 messages, but 5", " ".join(contents(folder)["warnings"]))


def test_bags_side_by_side_are_told_from_the_parts_of_one(tmp_path):
    for name in ("a/a_0.mcap", "a/a_1.mcap", "b/monday.mcap", "b/tuesday.mcap"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_bags(tmp_path) == [tmp_path / name for name in ("a", "b/monday.mcap", "b/tuesday.mcap")]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no recording at"), (b"", "is empty"), (b"hello", "not an MCAP")]
)
def test_what_is_no_bag_is_refused(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "a.mcap").write_bytes(content)
    with pytest.raises(PreactError, match=cause):
        contents(tmp_path / "a.mcap")


def test_inspect_prints_a_table_or_json(tmp_path):
    path = str(FILES["mcap"](tmp_path))
    assert re.search(r"/odom +12 +1\.0 Hz +nav_msgs/msg/Odometry", CliRunner().invoke(app, ["inspect", path]).stdout)
    topics = json.loads(CliRunner().invoke(app, ["inspect", path, "--json"]).stdout)["topics"]
    assert topics["/front/image_raw"] == {"type": "sensor_msgs/msg/Image", "count": 12}


def test_other_peoples_bags_give_their_true_counts(shared_data):
    # Where a bag's description gives the counts in prose.
    totals = {"rosbag2_talker_mcap": 20, "rosbag2_service_events_mcap": 10}
    for folder in (shared_data / "bags").iterdir():
        if folder.name == "lichtblick_camera_mcap":
            with pytest.raises(PreactError, match=r"not a ROS bag.*'json'"):
                contents(folder)
            continue
        found = contents(folder)
        read = {(name, each["type"], str(each["count"])) for name, each in found["topics"].items() if each["count"]}
        if folder.name in totals:
            assert sum(int(count) for *_, count in read) == totals[folder.name]
        else:
            assert read == set(re.findall(r"\| `(\S+)` \| (\S+) \| (\d+) \|", (folder / "SOURCE.md").read_text()))
        assert not found["warnings"]
