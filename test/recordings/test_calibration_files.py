import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.sources.calibration_files import Calibration, read_calibration

LENS = (-0.2, 0.05, 0.001, 0.002)
MATRIX = "[410, 0, 322, 0, 411, 238, 0, 0, 1]"


def kalibr(name="cam0", fx=410, model="radtan", projection="pinhole"):
    return (
        f"{name}:\n  camera_model: {projection}\n  distortion_model: {model}\n  distortion_coeffs: {list(LENS)}\n"
        f"  intrinsics: [{fx}, 411, 322, 238]\n  resolution: [640, 480]\n"
    )


def read(folder, text, name="camera.yaml", images="images", assumed=None):
    (folder / name).write_bytes(text.encode())
    return read_calibration(folder / name, folder / images, [] if assumed is None else assumed)


@pytest.mark.parametrize(
    ("text", "model"),
    [
        (kalibr(), "plumb_bob"),
        ("\ufeff%YAML:1.0\r\n" + kalibr(model="equidistant").replace("\n", "\r\n"), "equidistant"),
        (kalibr(model="radial-tangential").replace("cam0:", "").replace("\n  ", "\n"), "plumb_bob"),
        (f"height: 480\nwidth: 640\ndistortion_model: plumb_bob\nd: {list(LENS)}\nk: {MATRIX}\n---\n", "plumb_bob"),
        (
            f"/robot/camera:\n  ros__parameters:\n    image_width: 640\n    image_height: 480\n"
            f"    camera_matrix: {MATRIX}\n    distortion_model: fisheye\n    dist_coeffs: [{list(LENS)}]\n",
            "equidistant",
        ),
        (
            f"%YAML:1.0\n---\nimageSize: [640, 480]\nfisheye_model: 1\nD: !!opencv-matrix\n  data: {list(LENS)}\n"
            f"K: !!opencv-matrix\n  data: {MATRIX}\n",
            "equidistant",
        ),
    ],
    ids=["Kalibr", "Kalibr with a directive", "EuRoC", "topic echo", "parameter file", "OpenCV 4 fisheye"],
)
def test_each_tools_file_gives_the_same_camera(text, model, tmp_path):
    assert read(tmp_path, text) == Calibration((410, 411, 322, 238), (640, 480), model, LENS)


@given(
    st.sampled_from([".yaml", ".xml"]),
    st.tuples(*[st.floats(1, 5000)] * 4),
    st.sampled_from([5, 8, 14]).flatmap(lambda count: st.tuples(*[st.floats(-1, 1)] * count)),
)
def test_what_opencv_writes_is_read_back(tmp_path_factory, suffix, intrinsics, distortion):
    fx, fy, cx, cy = intrinsics
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    storage.write("calibration_time", "Mon 3 May: noon")
    storage.write("image_width", 800)
    storage.write("image_height", 600)
    storage.write("cameraMatrix", np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]))
    storage.write("distCoeffs", np.array([distortion]))
    found = read(tmp_path_factory.getbasetemp(), storage.releaseAndGetString(), f"camera{suffix}")
    assert (*found.intrinsics, *found.distortion) == pytest.approx((*intrinsics, *distortion))
    assert (found.size, found.model) == ((800, 600), "plumb_bob" if len(distortion) == 5 else "rational_polynomial")


def test_of_two_cameras_the_images_folder_chooses(tmp_path):
    text, assumed = kalibr() + kalibr("cam1", 500), []
    assert (read(tmp_path, text, images="cam1/data", assumed=assumed).intrinsics[0], assumed) == (500, [])
    assert read(tmp_path, text, assumed=assumed).intrinsics[0] == 410
    assert assumed[0].startswith("camera: cam0, the first of cam0, cam1")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", kalibr(projection="omni"), "camera_model 'omni' is not supported"),
        ("a.yaml", kalibr(model="fov"), "distortion_model 'fov'"),
        ("a.yaml", kalibr(fx="abc"), "intrinsics is .*abc"),
        ("a.yaml", kalibr(fx="1, 2"), "intrinsics has 5 numbers, not 4"),
        ("a.yaml", f"K: {MATRIX}\nD: {list(LENS)}", "fit two lenses"),
        ("a.yaml", f"K: {MATRIX}\ndistortion_vector: {list(LENS)}", "'distortionvector' is not understood"),
        ("a.yaml", f"K: {MATRIX}\nimage_width: 640", "image_height is missing"),
        ("a.xml", "<?xml version='1.0'?>\n<opencv_storage><K>", "cannot be read"),
        ("a.xml", "", "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(name, text, cause, tmp_path):
    with pytest.raises(PreactError, match=cause):
        read(tmp_path, text, name)
