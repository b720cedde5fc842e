"""Videos, image folders and data sets to ROS 2 bags."""

import io
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from preact_nav_core.errors import PreactError
from preact_nav_core.files import writing
from preact_nav_core.geometry import Camera, Mount
from preact_nav_core.recordings import fields
from preact_nav_core.recordings.notes import NOTES_TOPIC
from preact_nav_core.recordings.sources import citywalker, urbannav
from preact_nav_core.recordings.sources.calibration import camera_of
from preact_nav_core.recordings.sources.clip import Clip, Options
from preact_nav_core.recordings.sources.folder import read_folder
from preact_nav_core.recordings.sources.video import read_video
from preact_nav_core.recordings.video.decoding import is_video
from preact_nav_core.recordings.writer import BagWriter, require_unused

__all__ = ["Conversion", "Options", "convert", "is_video"]

_TF = "tf2_msgs/msg/TFMessage"
_OPTICAL = "camera_optical_frame"


@dataclass
class Conversion:
    bags: int = 0
    frames: int = 0
    goals: int = 0
    skipped: int = 0  # clips of a data set that could not be read
    assumptions: dict[str, None] = field(default_factory=dict)  # an ordered set

    def count(self, clip: Clip) -> None:
        self.bags += 1
        self.frames += len(clip.images)
        self.goals += len(clip.notes.labels)
        self.assumptions |= dict.fromkeys(clip.notes.assumptions)
        if speed_mps := clip.notes.assumed_speed_mps:
            self.assumptions[f"scale: a mean speed of {speed_mps:g} m/s (--scale, or replay.walking_speed_mps)"] = None


def convert(
    source: Path,
    out: Path,
    options: Options,
    warn: Callable[[str], None] = lambda _: None,
    on_frame: Callable[[str], None] = lambda _: None,
) -> Conversion:
    """One sequence becomes the bag `out`. A data set becomes a bag for each clip in the folder `out`."""
    if not (source.is_dir() or is_video(source)):
        raise PreactError(
            f"{source} is not a folder or a video. "
            "Give an .mp4 or .mov file, images with a pose file, or UrbanNav or CityWalker data."
        )
    if out.suffix != ".mcap" and out.suffix.lower() in (".mcap", ".bag", ".db3"):
        raise PreactError(f"{out} cannot be written: only MCAP is. Give a folder, or a name that ends in .mcap.")
    require_unused(out)
    done = Conversion()

    def add(clip: Clip, bag: Path, label: str) -> None:
        for warning in clip.warnings:
            warn(f"{label}{warning}")
        _write(clip, bag, options, on_frame)
        done.count(clip)

    if is_video(source):
        out.resolve().parent.mkdir(parents=True, exist_ok=True)
        # Beside the bag, on the disk that was chosen to hold these frames.
        with writing(out), tempfile.TemporaryDirectory(prefix=".frames_", dir=out.resolve().parent) as scratch:
            add(read_video(source, options, Path(scratch), on_frame), out, "")
        return done
    # With a pose file named, the folder is only a folder of images, whatever else it holds.
    readers = (
        {} if options.poses else urbannav.clip_readers(source, options) or citywalker.clip_readers(source, options)
    )
    if not readers or urbannav.is_clip(source):
        clip = readers.popitem()[1]() if readers else read_folder(source, options)
        with writing(out):
            add(clip, out, "")
        return done
    if out.suffix == ".mcap":
        raise PreactError(f"{source} is a data set, which becomes a folder of bags. Give a folder, not {out}.")
    with writing(out):  # outside the loop, because a full disk is no fault of one clip
        for name, read in readers.items():
            try:
                add(read(), out / name, f"{name}: ")
            except PreactError as error:  # one bad clip must not lose the rest
                done.skipped += 1
                warn(f"{name} is left out. {error}")
    if not done.bags:
        raise PreactError(f"None of the {len(readers)} clips in {source} could be converted.")
    return done


def _write(clip: Clip, out: Path, options: Options, on_frame: Callable[[str], None]) -> None:
    """The bag gets its name only when it is whole."""
    camera = clip.camera or camera_of(clip, *_picture(clip.images[0])[2], options)
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".converting_", dir=out.parent) as scratch:
        with BagWriter(Path(scratch, out.name)) as bag:
            start_s = float(clip.stamps_s[0])
            bag.write(NOTES_TOPIC, "std_msgs/msg/String", start_s, {"data": clip.notes.model_dump_json()}, latched=True)
            bag.write("/tf_static", _TF, start_s, {"transforms": list(_fixed_transforms(clip, camera))}, latched=True)
            for index, image in enumerate(clip.images):
                _write_frame(bag, clip, index, camera)
                on_frame(f"{out.name}: {image.name}")
        Path(scratch, out.name).rename(out)


def _fixed_transforms(clip: Clip, camera: Camera) -> Iterator[fields.Fields]:
    """A camera whose tilt is known turns on /tf, between camera_mount and camera_link."""
    stamp_s, is_fixed = float(clip.stamps_s[0]), clip.tilts_rad is None
    mount = camera.mount if is_fixed else replace(camera.mount, pitch_rad=0.0)
    yield fields.transform(
        stamp_s, "base_link", "camera_link" if is_fixed else "camera_mount", mount.transform(optical=False)
    )
    yield fields.transform(stamp_s, "camera_link", _OPTICAL, Mount().transform(optical=True))


def _write_frame(bag: BagWriter, clip: Clip, index: int, camera: Camera) -> None:
    stamp_s, pose = float(clip.stamps_s[index]), clip.poses[index]
    data, codec, size = _picture(clip.images[index])
    if size != (camera.width, camera.height):
        raise PreactError(
            f"{clip.images[index]} is {size[0]}x{size[1]}, but the first image is {camera.width}x{camera.height}. "
            "Give the images of one camera."
        )
    moving = [fields.transform(stamp_s, "odom", "base_link", pose)]
    if clip.tilts_rad is not None:
        roll_rad, pitch_rad = clip.tilts_rad[index]
        tilt = Mount(roll_rad=roll_rad, pitch_rad=pitch_rad + camera.mount.pitch_rad)
        moving.append(fields.transform(stamp_s, "camera_mount", "camera_link", tilt.transform(optical=False)))
    # The image is last, so that a node that hears the bag played has the rest by then.
    bag.write("/odom", "nav_msgs/msg/Odometry", stamp_s, fields.odometry(stamp_s, pose))
    bag.write("/tf", _TF, stamp_s, {"transforms": moving})
    bag.write(
        "/camera/camera_info", "sensor_msgs/msg/CameraInfo", stamp_s, fields.camera_info(stamp_s, _OPTICAL, camera)
    )
    image = fields.compressed_image(stamp_s, _OPTICAL, data, codec)
    bag.write("/camera/image_raw/compressed", "sensor_msgs/msg/CompressedImage", stamp_s, image)


def _picture(path: Path) -> tuple[bytes, str, tuple[int, int]]:
    """Bytes, codec and size. An upright JPEG or PNG goes into the bag as it is; any other becomes a PNG."""
    try:
        data = path.read_bytes()
        with Image.open(io.BytesIO(data)) as image:
            size, codec = image.size, {"JPEG": "jpeg", "MPO": "jpeg", "PNG": "png"}.get(image.format or "")
            # Asking a PNG for its EXIF decodes it, unless that came before the pixels.
            is_upright = "exif" not in image.info or image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            if codec and is_upright:
                # Either finds a damaged file at a fraction of the cost of decoding it.
                if image.draft("L", (1, 1)):
                    image.load()
                else:
                    image.verify()
                return data, codec, size
            upright, buffer = ImageOps.exif_transpose(image).convert("RGB"), io.BytesIO()
            upright.save(buffer, "png", compress_level=1)
            return buffer.getvalue(), "png", upright.size
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        why = "it is not an image" if isinstance(error, UnidentifiedImageError) else error
        raise PreactError(f"{path} could not be read: {why}. Replace it, or remove it and its pose.") from error
