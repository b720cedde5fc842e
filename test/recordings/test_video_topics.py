import pytest
from bags import drive, write_mcap

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings import fields
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings

COMPRESSED = "sensor_msgs/msg/CompressedImage"


def packet(form, data):
    return {"header": fields.header(100, "eye"), "format": form, "data": data}


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        (COMPRESSED, packet("hevc", b"1234")),
        (COMPRESSED, packet("", b"\0\0\0\1\x67")),
        ("foxglove_msgs/msg/CompressedVideo", b"unread"),
        ("ffmpeg_image_transport_msgs/msg/FFMPEGPacket", b"unread"),
        ("theora_image_transport/msg/Packet", b"unread"),
    ],
)
def test_a_video_topic_is_named_and_a_still_camera_beside_it_is_used(kind, content, tmp_path):
    rows = [*drive(2), ("/rear/video", kind, 101, content)]
    alone = write_mcap(tmp_path / "a.mcap", [row for row in rows if row[0] != "/front/image_raw"])
    both = write_mcap(tmp_path / "b.mcap", rows)
    for bag, topic in ((alone, ""), (both, "rear/video")):
        with pytest.raises(PreactError, match=r"/rear/video is video .* raw or JPEG"):
            Recording(bag, Settings().changed({"replay.camera_topic": topic}))
    recording = Recording(both, Settings())
    assert recording.image_topic == "/front/image_raw"
    assert recording.warnings[0].startswith("/rear/video is left out: it is video")
