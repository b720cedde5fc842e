"""`preact-nav convert`."""

from pathlib import Path
from typing import Annotated

import typer


def convert(
    source: Annotated[Path, typer.Argument(help="A video, images with a pose file, or UrbanNav or CityWalker data.")],
    out: Annotated[Path, typer.Argument(help="A new folder, or a file ending in .mcap.")],
    poses: Annotated[Path | None, typer.Option(metavar="FILE", help="CSV, TUM or KITTI poses.")] = None,
    calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="From ROS, OpenCV or Kalibr, or KITTI's calib.txt.")
    ] = None,
    intrinsics: Annotated[
        tuple[float, float, float, float] | None, typer.Option(metavar="FX FY CX CY", help="Calibration in pixels.")
    ] = None,
    fov: Annotated[float | None, typer.Option(metavar="DEG", help="Horizontal field of view.")] = None,
    height: Annotated[float | None, typer.Option(metavar="M", help="Camera height above the ground.")] = None,
    pitch: Annotated[
        float | None, typer.Option(metavar="DEG", help="Downward tilt, added to a pose file's own.")
    ] = None,
    rate: Annotated[float | None, typer.Option(metavar="HZ", help="Frames a second, in place of any times.")] = None,
    scale: Annotated[float | None, typer.Option(metavar="M", help="Metres per unit of the poses.")] = None,
    goal: Annotated[str, typer.Option(metavar="TEXT", help="Describes the place where the images end.")] = "",
    split: Annotated[Path | None, typer.Option(metavar="FILE", help="UrbanNav: convert only these clips.")] = None,
    trust_poses: Annotated[
        bool, typer.Option("--trust-poses", help="Accept headings and speeds that disagree with the travel.")
    ] = False,
) -> None:
    """Turn a video, a data set or an image folder into rosbag2 MCAP."""
    from preact_nav_core.cli.progress import ProgressBar
    from preact_nav_core.observation import Goal
    from preact_nav_core.recordings import convert as converter

    options = converter.Options(
        poses=poses,
        calibration=calibration,
        intrinsics=intrinsics,
        fov_deg=fov,
        height_m=height,
        pitch_deg=pitch,
        rate_hz=rate,
        scale=scale,
        goal=Goal(goal).text if goal else "",
        split=split,
        trust_poses=trust_poses,
    )
    with ProgressBar("Converting") as progress:
        done = converter.convert(source, out, options, lambda text: progress.say(f"Warning: {text}"), progress.advance)
    for assumption in done.assumptions:
        typer.echo(f"Assumed {assumption}")
    goals = f" and {done.goals} goal(s)" if done.goals else ""
    skipped = f"; {done.skipped} clip(s) were left out" if done.skipped else ""
    typer.echo(f"Wrote {done.frames} frames{goals} in {done.bags} bag(s) to {out}{skipped}.")
