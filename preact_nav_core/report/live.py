"""Serves the views to Foxglove over its websocket protocol, on loopback."""

from collections.abc import Callable
from typing import Any

from preact_nav_core.errors import PreactError, needs_extra
from preact_nav_core.recordings.cdr import Encoder
from preact_nav_core.report.views import TOPICS, ViewMessage

with needs_extra("live"):
    import foxglove
    from foxglove.websocket import Capability, ChannelView, Client, ClientChannel, ServerListener

HOST, PORT = "127.0.0.1", 8765
GOAL_TOPICS = {"goal_text": "std_msgs/msg/String", "goal_pose": "geometry_msgs/msg/PoseStamped"}

# Called on the server's thread with ("goal_text", text) or ("goal_pose", (frame, x, y)).
OnGoal = Callable[[str, Any], None]

_BACKLOG = 64  # messages kept for a slow client


class LiveServer(ServerListener):
    """Clients may send goals only if there is an `on_goal` to take them."""

    def __init__(self, on_goal: OnGoal | None = None) -> None:
        self._on_goal, self._encoder = on_goal, Encoder()
        self._latest: dict[str, ViewMessage] = {}
        self._now_s = 0.0
        self._offered: dict[tuple[int, int], str] = {}
        self._context = foxglove.Context()
        # Foxglove can send only types that it has been told of, so the goal topics are announced too.
        self._channels = {
            topic: foxglove.Channel(
                f"/{topic}",
                schema=foxglove.Schema(name=kind, encoding="ros2msg", data=self._encoder.definition(kind).encode()),
                message_encoding="cdr",
                context=self._context,
            )
            for topic, kind in (TOPICS | GOAL_TOPICS if on_goal else TOPICS).items()
        }
        try:
            self._server = foxglove.start_server(
                name="PreAct-Nav",
                host=HOST,
                port=PORT,
                capabilities=[Capability.Time, *([Capability.ClientPublish] if on_goal else [])],
                supported_encodings=["cdr"],
                server_listener=self,
                context=self._context,
                message_backlog_size=_BACKLOG,
            )
        except (RuntimeError, OSError) as error:
            raise PreactError(
                f"--live cannot listen on {HOST}:{PORT}: {error}. Stop the program that uses it, or leave out --live."
            ) from error
        self.url = f"ws://{HOST}:{self._server.port}"

    def send(self, message: ViewMessage) -> None:
        self._latest[message.topic] = message
        self._now_s = message.stamp_s
        self._tell_time()
        self._log(message)

    def close(self) -> None:
        self._server.stop()

    def on_subscribe(self, client: Client, channel: ChannelView) -> None:
        """A viewer that joins late need not wait for the next decision."""
        if message := self._latest.get(channel.topic.lstrip("/")):
            self._tell_time()
            self._log(message)

    def on_client_advertise(self, client: Client, channel: ClientChannel) -> None:
        topic = channel.topic.lstrip("/")
        # Foxglove names a type with or without "/msg".
        if topic in GOAL_TOPICS and channel.schema_name.replace("/msg/", "/") == GOAL_TOPICS[topic].replace("/msg", ""):
            self._offered[client.id, channel.id] = topic

    def on_client_unadvertise(self, client: Client, client_channel_id: int) -> None:
        self._offered.pop((client.id, client_channel_id), None)

    def on_message_data(self, client: Client, client_channel_id: int, data: bytes) -> None:
        if self._on_goal and (topic := self._offered.get((client.id, client_channel_id))):
            goal: Any = self._encoder.types.deserialize_cdr(data, GOAL_TOPICS[topic])
            if topic == "goal_text":
                self._on_goal(topic, goal.data)
            else:
                self._on_goal(topic, (goal.header.frame_id, goal.pose.position.x, goal.pose.position.y))

    def _tell_time(self) -> None:
        self._server.broadcast_time(round(self._now_s * 1e9))

    def _log(self, message: ViewMessage) -> None:
        self._channels[message.topic].log(message.data, log_time=round(message.stamp_s * 1e9))
