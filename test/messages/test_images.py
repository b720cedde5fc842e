import struct

import cv2
import numpy as np
import pytest
from bags import IMAGE, image, received

from preact_nav_core.errors import PreactError
from preact_nav_core.messages import decode_depth_m, decode_rgb, is_depth
from preact_nav_core.recordings.streams import IMAGES, Streams

ORANGE = np.tile(np.array([250, 120, 10], np.uint8), (8, 12, 1))
RVL = "18e58f24ff3baf99102c33ff00000010"  # as compressed_depth_image_transport's encoder wrote it
BAYER = ("rggb", "bggr", "gbrg", "grbg")
ENCODINGS = [
    *(f"{name}{bits}" for name in ("rgb", "bgr", "rgba", "bgra", *(f"bayer_{b}" for b in BAYER)) for bits in (8, 16)),
    *("yuv422", "yuv422_yuy2", "uyvy", "yuyv", "nv12", "nv21", "8UC3"),
]


def stored(rgb, encoding):
    """An RGB picture in the layout that sensor_msgs/image_encodings.hpp describes."""
    planes = dict(zip("rgb", rgb.transpose(2, 0, 1), strict=True)) | {"a": np.full(rgb.shape[:2], 255, np.uint8)}
    name = {"8UC3": "bgr", "yuv422": "uyvy", "yuv422_yuy2": "yuyv"}.get(encoding, encoding)
    bt601 = [[0.257, 0.504, 0.098], [-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]]
    yuv = np.rint(rgb @ np.transpose(bt601) + [16, 128, 128]).astype(np.uint8)
    if name in ("uyvy", "yuyv"):
        pair = [yuv[..., 0], yuv[:, ::2, 1:].reshape(rgb.shape[:2])]
        return np.stack(pair if name == "yuyv" else pair[::-1], axis=-1)
    if name.startswith("nv"):
        return np.vstack([yuv[..., 0], yuv[::2, ::2, [1, 2] if name == "nv12" else [2, 1]].reshape(-1, rgb.shape[1])])
    if name.startswith("bayer"):
        pixels = planes["a"].copy()
        for (row, column), colour in zip(np.ndindex(2, 2), name[6:10], strict=True):
            pixels[row::2, column::2] = planes[colour][row::2, column::2]
    else:
        pixels = np.stack([planes[colour] for colour in name.rstrip("168")], axis=-1)
    return pixels.astype(np.uint16) * 256 if name.endswith("16") else pixels


def compressed(form, data):
    return received(IMAGES[1], {"format": form, "data": data})


def encoded(ending, pixels):
    return cv2.imencode(ending, pixels)[1].tobytes()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_colours_survive_every_encoding_with_padded_rows_in_either_byte_order(encoding):
    pixels = stored(ORANGE, encoding)
    for order, padding in (("<", 0), (">", 3)):
        content = image(pixels.astype(pixels.dtype.newbyteorder(order)), encoding, padding=padding, height=8)
        rgb = decode_rgb(received(IMAGE, content))
        assert (rgb.dtype, rgb.flags.writeable, rgb.flags.c_contiguous) == (np.uint8, True, True)
        np.testing.assert_allclose(rgb.astype(int), ORANGE, atol=2)


@pytest.mark.parametrize(
    ("form", "ending", "layout"),
    [
        ("jpeg", ".jpg", "bgr8"),
        ("png", ".png", "bgra8"),
        ("rgb8; jpeg compressed bgr8", ".jpg", "bgr8"),
        ("rgb8; jpeg compressed rgb8", ".jpg", "rgb8"),
        ("rgb16; png compressed bgr16", ".png", "bgr16"),
        ("bayer_grbg8; png compressed ", ".png", "bayer_grbg8"),
    ],
)
def test_colours_survive_compression(form, ending, layout):
    rgb = decode_rgb(compressed(form, encoded(ending, stored(ORANGE, layout))))
    np.testing.assert_allclose(rgb.astype(int), ORANGE, atol=3)


def test_depth_is_metres_with_nan_for_no_reading():
    millimetres, metres = np.array([[0, 1500]], np.uint16), np.array([[np.nan, 1.5]])
    inverse = struct.pack("<iff", 0, 300.0, -100.0) + encoded(".png", np.array([[0, 100]], np.uint16))
    for message in (
        received(IMAGE, image(millimetres.astype(">u2"), "16UC1", padding=2)),
        received(IMAGE, image(metres.astype(np.float32), "32FC1")),
        compressed("16UC1; compressedDepth png", bytes(12) + encoded(".png", millimetres)),
        compressed("32FC1; compressedDepth", inverse),
    ):
        assert is_depth(message)
        np.testing.assert_allclose(decode_depth_m(message), metres)


def test_rvl_depth_is_decoded_and_any_cut_of_it_refused():
    pixels = np.array([[0, 0, 1500, 1499], [65535, 1, 0, 0], [0, 7, 7, 0]])
    data = struct.pack("<iffII", 0, 300.0, -100.0, 4, 3) + bytes.fromhex(RVL)
    measured = np.where(pixels > 0, pixels, np.nan)
    for encoding, metres in (("16UC1", measured / 1000), ("32FC1", 300 / (measured + 100))):
        np.testing.assert_allclose(decode_depth_m(compressed(f"{encoding}; compressedDepth rvl", data)), metres, 1e-6)
    for size in range(len(data)):
        with pytest.raises(PreactError, match="rvl depth image is damaged"):
            decode_depth_m(compressed("16UC1; compressedDepth rvl", data[:size]))


@pytest.mark.parametrize(
    ("decode", "message", "cause"),
    [
        (decode_rgb, received(IMAGE, image(ORANGE, "hsv8")), "'hsv8' is not supported"),
        (decode_rgb, received(IMAGE, image(ORANGE, height=9)), "cannot hold it"),
        (decode_rgb, received(IMAGE, image(ORANGE, "16UC1")), "depth image"),
        (decode_rgb, compressed("h264", b"\0\0\1"), "'h264'"),
        (decode_rgb, compressed("jpeg", b""), "0 bytes"),
        (decode_depth_m, received(IMAGE, image(ORANGE)), "'rgb8' is not supported"),
        (decode_depth_m, compressed("16UC1; jpeg compressed", encoded(".jpg", ORANGE)), "holds no depth"),
    ],
)
def test_what_cannot_be_decoded_is_refused_by_name(decode, message, cause):
    with pytest.raises(PreactError, match=cause):
        decode(message)


def test_a_real_robots_compressed_images_match_its_raw_ones(shared_data):
    def samples(name):
        return {topic: each.sample for topic, each in Streams(shared_data / "bags" / name).of_type(IMAGES).items()}

    raw = samples("ros1_cras_raw_images")
    packed = samples("ros1_cras_compressed_images") | samples("ros1_cras_compressed_depth")
    assert len(packed) == 5
    for topic, message in packed.items():
        twin = raw[topic.rpartition("/")[0]]
        if is_depth(twin):
            np.testing.assert_array_equal(decode_depth_m(message), decode_depth_m(twin))
        else:
            assert np.abs(decode_rgb(message).astype(int) - decode_rgb(twin)).mean() < 6  # JPEG's loss


def test_rclpy_messages_are_decoded():
    message = pytest.importorskip("sensor_msgs.msg").Image(height=8, width=12, encoding="bgr8", step=36)
    message.data = ORANGE[..., ::-1].tobytes()
    np.testing.assert_array_equal(decode_rgb(message), ORANGE)


@pytest.mark.parametrize(
    "encoding", ["rgb8", "bgr8", "rgba8", "bgra8", "mono8", "mono16", "yuv422", *(f"bayer_{b}8" for b in BAYER)]
)
def test_results_equal_cv_bridges(encoding):
    try:
        import cv_bridge
        from cv_bridge.boost import cv_bridge_boost  # noqa: F401 - the part that fails beside NumPy 2
    except (ImportError, AttributeError):
        pytest.skip("cv_bridge is not installed, or does not load")
    rgb = np.random.default_rng(0).integers(0, 256, (8, 12, 3), np.uint8)
    grey = {"mono8": rgb[..., 0], "mono16": rgb[..., 0].astype(np.uint16) * 251}
    message = received(IMAGE, image(grey[encoding] if encoding in grey else stored(rgb, encoding), encoding))
    expected = cv_bridge.CvBridge().imgmsg_to_cv2(message, "rgb8")
    np.testing.assert_allclose(decode_rgb(message).astype(int), expected, atol=1)
