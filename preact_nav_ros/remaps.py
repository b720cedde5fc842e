"""Works out the namespace, remaps and settings that join the nodes to the topics that a robot has."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from preact_nav_core.settings import Settings
from preact_nav_ros.calibrations import INFO_TOPICS
from preact_nav_ros.driver_topics import ROLES, raw_topic_of
from preact_nav_ros.robot_setup import Setup
from preact_nav_ros.sensors import TOPICS
from preact_nav_ros.transports import SUFFIXES

_RANGE_SOURCES = ("depth", "scan", "cloud")  # never `camera`: driving without a range sensor is the user's choice
_NEVER_GUESSED = ("odom", "cmd_vel")  # two that are as good are two robots
_IMAGE_SUFFIXES = {TOPICS[name]: suffix for name, suffix in SUFFIXES.items()}


class RobotTopics:
    """Each mapping gives the topics' types, without their package."""

    def __init__(self, published: Mapping[str, str], subscribed: Mapping[str, set[str]]) -> None:
        self._published, self._subscribed = published, subscribed
        self._raw = {topic for topic, kind in published.items() if kind == "Image"}

    @classmethod
    def around(cls, node: Any) -> "RobotTopics":
        """The node must have no remaps: rclpy would apply them to these questions."""
        published, subscribed = {}, {}
        for topic, _ in node.get_topic_names_and_types():
            if kinds := _kinds(node.get_publishers_info_by_topic(topic)):
                published[topic] = min(kinds)
            subscribed[topic] = _kinds(node.get_subscriptions_info_by_topic(topic))
        return cls(published, subscribed)

    def suggest(self, setup: Setup, settings: Settings) -> Setup:
        """What works stays as it is."""
        setup = self._in_namespace(setup)
        source: str = settings.guard.range_source
        needed = {"odom", "cmd_vel", TOPICS["camera"], TOPICS.get(source)}
        unused = {TOPICS["cloud"]}  # until it is known to be the range source
        unused |= set() if setup.use_sim_time else {"/clock"}
        unused |= {"cmd_vel"} if settings.follower.controller == "nav2" else set()
        for name in ROLES:
            is_off = setup.is_remapped(name) and name not in needed  # the user may mean it to be unheard
            if name not in unused and not is_off:
                setup = self._joined(name, setup)
        if source == Settings().guard.range_source and not self._has(TOPICS[source], setup):
            found = (each for each in _RANGE_SOURCES if self.choices(TOPICS[each], setup))
            source = next(found, source)
        if source == "cloud":
            setup = self._joined(TOPICS["cloud"], setup)
        if source != settings.guard.range_source:
            setup = setup.changed({"guard.range_source": source})
        taken = self._subscribed.get(setup.resolved("cmd_vel"), set())
        if taken == {"Twist" if settings.enable_stamped_cmd_vel else "TwistStamped"}:
            setup = setup.changed({"enable_stamped_cmd_vel": not settings.enable_stamped_cmd_vel})
        return self._with_calibration(self._with_compressed(setup, settings))

    def choices(self, name: str, setup: Setup) -> list[str]:
        """The best first."""
        merits = self._merits(name, setup)
        return sorted(sorted(merits), key=merits.__getitem__, reverse=True)

    def _joined(self, name: str, setup: Setup) -> Setup:
        choices, merits = self.choices(name, setup), self._merits(name, setup)
        # Nav2's collision monitor publishes cmd_vel, so commands belong before it.
        skips_nav2 = name == "cmd_vel" and not setup.is_remapped(name) and setup.expanded("cmd_vel_nav") in merits
        if not choices or (self._has(name, setup) and not skips_nav2):
            return setup
        if name in _NEVER_GUESSED and choices[1:] and merits[choices[0]] == merits[choices[1]]:
            return setup
        return setup.remapped(name, choices[0])

    def _has(self, name: str, setup: Setup) -> bool:
        topics = {setup.resolved(name)} | ({setup.resolved(f"/{name}")} if name.startswith("tf") else set())
        return bool(topics & self._offered(name))

    def _offered(self, name: str) -> set[str]:
        if name == "cmd_vel":
            return {topic for topic, kinds in self._subscribed.items() if kinds & set(ROLES[name].kinds)}
        if name in _IMAGE_SUFFIXES:
            return self._raw | set(self._compressed(name))
        return {topic for topic, kind in self._published.items() if kind in ROLES[name].kinds}

    def _compressed(self, name: str) -> dict[str, str]:
        """By the raw topic, which need not be published."""
        packed = sorted(topic for topic, kind in self._published.items() if kind == "CompressedImage")
        return {raw: topic for topic in packed if (raw := raw_topic_of(topic, _IMAGE_SUFFIXES[name], self._raw))}

    def _merits(self, name: str, setup: Setup) -> dict[str, tuple[int, ...]]:
        role, own = ROLES[name], setup.expanded("_")
        topics = {topic for topic in self._offered(name) if role.fits(topic)}
        if setup.namespace.strip("/"):
            topics -= {topic for topic in topics if not _shared(topic, own) and self._is_of_a_robot(topic)}
        # Depth belongs with the colour camera, and the rest with the odometry.
        partner = setup.resolved(TOPICS["camera"] if name == TOPICS["depth"] else "odom")
        near = {topic: _shared(topic, partner) if name != "odom" else 0 for topic in topics}
        if name == TOPICS["depth"]:
            return {topic: (near[topic], *role.merit(topic)) for topic in topics}
        return {topic: (_shared(topic, own), *role.merit(topic), near[topic]) for topic in topics}

    def _is_of_a_robot(self, topic: str) -> bool:
        """Whether its top namespace has a base of its own."""
        return any(_shared(topic, each) or topic == each for each in self._offered("cmd_vel"))

    def _in_namespace(self, setup: Setup) -> Setup:
        """Nav2 and Clearpath put a whole robot, with its transforms, in a namespace."""
        if setup.namespace or setup.remaps or self._has("odom", setup):
            return setup
        spaces = {topic.removesuffix("/tf_static") for topic in self.choices("tf_static", setup)} - {""}
        robots = [space for space in spaces if any(each.startswith(f"{space}/") for each in self._offered("odom"))]
        return replace(setup, namespace=robots[0]) if len(robots) == 1 else setup

    def _with_compressed(self, setup: Setup, settings: Settings) -> Setup:
        for name, suffix in _IMAGE_SUFFIXES.items() if settings.ros.image_transport == "compressed" else ():
            raw = setup.resolved(name)
            topic = self._compressed(name).get(raw, raw + suffix)
            if topic != raw + suffix and not setup.is_remapped(name + suffix):
                setup = setup.remapped(name + suffix, topic)
        return setup

    def _with_calibration(self, setup: Setup) -> Setup:
        """The nodes look beside the image. One that lies below it is as surely its own."""
        image, name = setup.resolved(TOPICS["camera"]), INFO_TOPICS["camera"]
        usual = {f"{image.rpartition('/')[0]}/camera_info", setup.resolved(name)}
        if usual & self._published.keys() or f"{image}/camera_info" not in self._published:
            return setup
        return setup.remapped(name, f"{image}/camera_info")


def _kinds(endpoints: Iterable[Any]) -> set[str]:
    return {each.topic_type.rpartition("/")[2] for each in endpoints}


def _shared(topic: str, other: str) -> int:
    """How many namespaces two names begin with."""
    pairs = zip(topic.split("/")[1:-1], other.split("/")[1:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
