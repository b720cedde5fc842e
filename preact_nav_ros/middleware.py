"""What Fast DDS, Cyclone DDS and Zenoh each need to carry images, and to stay on this computer.

`ros2 launch` imports this under the system's Python, so it may use no library from the venv.
"""

import os
import sys
from pathlib import Path

from preact_nav_core.errors import PreactError

FAST_DDS, CYCLONE, ZENOH = "rmw_fastrtps_cpp", "rmw_cyclonedds_cpp", "rmw_zenoh_cpp"

_OLD_VARIABLE, _NEW_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_WITH_FAST_DDS_2 = ("", "humble", "iron", "jazzy")  # the wheels, which are Jazzy's, set no ROS_DISTRO
_RECEIVE_LIMIT = Path("/proc/sys/net/core/rmem_max")
_ENOUGH_BYTES = 4 << 20  # carries raw 1280x720; Linux's default of 208 kB loses most of a 640x480 stream
# Cyclone asks for 1 MB otherwise. It reads a list of such fragments from CYCLONEDDS_URI.
_CYCLONE_LARGE = '<Internal><SocketReceiveBufferSize max="8MiB"/></Internal>'
_CYCLONE_LOOPBACK = '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>'


def make_room_for_images() -> None:
    """Enlarge the buffers of this process, unless the user has a configuration. Who is reached does not change."""
    has_profile = any(map(os.environ.get, (_OLD_VARIABLE, _NEW_VARIABLE)))
    if not has_profile and not any(Path().glob("DEFAULT_FAST*_PROFILES.xml")):
        os.environ[_profile_variable()] = _large_profile()
    if not os.environ.get("CYCLONEDDS_URI"):
        os.environ["CYCLONEDDS_URI"] = _CYCLONE_LARGE


def loopback_environment() -> dict[str, str]:
    """What keeps a graph on this computer, whatever the user's own variables say."""
    profile = str(Path(__file__).with_name("fastdds_loopback.xml"))
    return {
        "RMW_IMPLEMENTATION": _private_middleware(),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        # Each of these can name another computer.
        **dict.fromkeys(("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE", "FASTDDS_ENVIRONMENT_FILE"), ""),
        "SKIP_DEFAULT_XML_FILE": "1",  # a profile in the working folder would replace ours
        _OLD_VARIABLE: profile if _profile_variable() == _OLD_VARIABLE else "",
        _NEW_VARIABLE: profile,
        "CYCLONEDDS_URI": f"{_CYCLONE_LOOPBACK},{_CYCLONE_LARGE}",
    }


def about_lost_images(middleware: str) -> str:
    """What the user can set, beyond what `make_room_for_images` does."""
    if middleware == ZENOH:
        return "Zenoh drops what a link cannot carry: set ros.image_transport=compressed."
    fixes = ["use smaller or compressed ones"]
    if middleware.startswith("rmw_fastrtps"):
        fixes.append(f"start the camera's driver with {_profile_variable()}={_large_profile()}")
    if not has_room_in_sockets():
        fixes.append("run `sudo sysctl -w net.core.rmem_max=8388608` here")
    return f"Large best-effort images get lost: {', or '.join(fixes)}."


def about_discovery(middleware: str) -> str:
    """Why a robot that runs may not be seen."""
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    advice = f"The robot must use the same middleware, {middleware}, and ROS domain {domain}."
    if middleware == ZENOH:
        return f"{advice} Each computer needs `ros2 run rmw_zenoh_cpp rmw_zenohd`, with the routers connected."
    if _is_localhost_only():
        return f"{advice} ROS_AUTOMATIC_DISCOVERY_RANGE or ROS_LOCALHOST_ONLY hides other computers here."
    return advice


def has_room_in_sockets() -> bool:
    """Linux caps every receive buffer, silently. Cyclone uses sockets even within one computer."""
    try:
        return int(_RECEIVE_LIMIT.read_text()) >= _ENOUGH_BYTES
    except OSError:  # hidden in some containers
        return True


def _private_middleware() -> str:
    """Zenoh ignores the discovery range, and its router may lead to a robot. Only these two are known to stay here."""
    chosen = os.environ.get("RMW_IMPLEMENTATION", "")
    installed = {
        entry.name
        for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        for entry in Path(prefix).glob("share/ament_index/resource_index/rmw_typesupport/*")
    } or {FAST_DDS}  # the wheels have only this, and no index on the path
    order = (CYCLONE, FAST_DDS) if chosen == CYCLONE and has_room_in_sockets() else (FAST_DDS, CYCLONE)
    private = next((each for each in order if each in installed), None)
    if private is None:
        raise PreactError(
            f"A simulation or a replay cannot be kept off the network with {', '.join(sorted(installed))}. "
            f"Install {FAST_DDS} or {CYCLONE} too."
        )
    if chosen not in ("", private):
        print(f"These nodes use {private}, not {chosen}. To join them, set RMW_IMPLEMENTATION to it.", file=sys.stderr)
    return private


def _profile_variable() -> str:
    """Fast DDS 2 reads only the old one. With Fast DDS 3, every node would warn of it."""
    return _OLD_VARIABLE if os.environ.get("ROS_DISTRO", "") in _WITH_FAST_DDS_2 else _NEW_VARIABLE


def _large_profile() -> str:
    return str(Path(__file__).with_name("fastdds_large_localhost.xml" if _is_localhost_only() else "fastdds_large.xml"))


def _is_localhost_only() -> bool:
    return os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST" or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
