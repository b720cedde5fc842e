"""Runs a graph as child processes, where `ros2 launch` is not installed."""

import ctypes
import fcntl
import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings
from preact_nav_ros.graphs import NodeSpec
from preact_nav_ros.middleware import loopback_environment

_DOMAINS = range(43, 101)  # above the ones that people pick, and with ports below Linux's ephemeral range
_FIRST_PORT, _PORTS_PER_DOMAIN = 7400, 250  # as the RTPS standard has them
_UDP_TABLES = (Path("/proc/net/udp"), Path("/proc/net/udp6"))
_POLL_S = 0.1
_EXIT_S, _RECORDER_EXIT_S = 10.0, 300.0  # the recorder builds the report as it ends
_TURN_TO_END = {"policy": 1, "recorder": 2}  # after the rest, or a goal would end as the policy's failure
_LAST_WORDS_S = 1.0
_PR_SET_PDEATHSIG = 1
_SHARED_MEMORY = Path("/dev/shm")


@contextmanager
def private_network() -> Iterator[dict[str, str]]:
    """Environment for a graph on loopback, in a domain of its own: a simulation must never reach a real robot.

    Its ROS_HOME is its own too, so that an e-stop that is kept there ends with it.
    """
    taken = {os.environ.get("ROS_DOMAIN_ID"), *map(str, _domains_in_use())}
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0preact_nav/domain/{domain}")  # an abstract name, which ends with its owner
            except OSError:
                continue
            if str(domain) not in taken:
                with tempfile.TemporaryDirectory(prefix="preact-nav-", ignore_cleanup_errors=True) as home:
                    yield loopback_environment() | {"ROS_DOMAIN_ID": str(domain), "ROS_HOME": home}
                return
    raise PreactError(f"All {len(_DOMAINS)} private ROS domains are in use. End another simulation first.")


def _domains_in_use() -> set[int]:
    """By the ports that DDS has open: a robot on this computer may be in any domain."""
    ports: list[str] = []
    for table in _UDP_TABLES:
        with suppress(OSError):
            ports += re.findall(r"^ *\d+: \w+:(\w+)", table.read_text(), re.MULTILINE)
    return {(int(port, 16) - _FIRST_PORT) // _PORTS_PER_DOMAIN for port in ports}


class Graph:
    """Use it in a `with` block. Leaving it ends every node, and so does this process's death."""

    def __init__(
        self,
        specs: Sequence[NodeSpec],
        settings: Settings,
        environment: Mapping[str, str] | None = None,
        ros_arguments: Sequence[str] = (),
    ) -> None:
        self._specs = {spec.name: spec for spec in specs}
        defaults = Settings().flat()
        self._parameters = {key: value for key, value in settings.flat().items() if value != defaults[key]}
        self._environment = {"RCUTILS_CONSOLE_OUTPUT_FORMAT": "{name}: {message}", **os.environ, **(environment or {})}
        self._ros_arguments = ros_arguments
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Graph":
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="preact-nav-")))
            stack.callback(_remove_dead_shared_memory, shared_memory_files())
            stack.callback(self._stop)
            for name in self._specs:
                self.start(name)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start(self, name: str) -> None:
        """Start one node, or start it again."""
        spec, file = self._specs[name], self._folder / f"{name}.yaml"
        parameters = {"/**": {"ros__parameters": {"profile": "cpu", **self._parameters, **spec.parameters}}}
        file.write_text(json.dumps(parameters, ensure_ascii=False), encoding="utf-8")  # JSON is YAML
        remappings = [word for old, new in spec.remappings.items() for word in ("-r", f"{old}:={new}")]
        command = [sys.executable, "-P", "-m", "preact_nav_ros.nodes", name]
        command += ["--ros-args", "--params-file", str(file), "--disable-external-lib-logs", *remappings]
        prctl = ctypes.CDLL(None).prctl
        self.processes[name] = subprocess.Popen(
            [*command, *self._ros_arguments],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM)),
        )

    def wait(self) -> tuple[str, int]:
        """The name and exit status of the first node to end that the graph cannot do without."""
        running = dict(self.processes)
        while True:
            time.sleep(_POLL_S)
            for name, process in list(running.items()):
                if (status := process.poll()) is None:
                    continue
                del running[name]
                # Status 1 is a node's own refusal, of a bad setting or a used folder: that is for the user to fix.
                if self._specs[name].essential or status == 1 or not running:
                    time.sleep(_LAST_WORDS_S if status < 0 else 0)  # for the others to notice, and name the cause
                    return name, status
                print(f"preact-nav: the {name} node {describe_exit(status)}. The rest go on.", file=sys.stderr)

    def _stop(self) -> None:
        with _signals_ignored():
            for turn in sorted({_TURN_TO_END.get(name, 0) for name in self.processes}):
                group = {name: each for name, each in self.processes.items() if _TURN_TO_END.get(name, 0) == turn}
                for process in group.values():
                    process.send_signal(signal.SIGTERM)
                    process.send_signal(signal.SIGCONT)
                for name, process in group.items():
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_RECORDER_EXIT_S if name == "recorder" else _EXIT_S)
                    process.kill()
                    process.wait()


def describe_exit(status: int) -> str:
    return f"was ended by {signal.Signals(-status).name}" if status < 0 else f"ended with status {status}"


def shared_memory_files() -> set[Path]:
    """Those of Fast DDS 2 and 3."""
    return {*_SHARED_MEMORY.glob("*fastrtps_*"), *_SHARED_MEMORY.glob("*fastdds_*")}


def _remove_dead_shared_memory(older: set[Path]) -> None:
    """Fast DDS leaves 16 MB behind a killed node, and a port behind some clean exits. What is in use is locked."""
    for file in shared_memory_files() - older:
        stem = re.sub(r"^sem\.|_(el|sl|mutex)$", "", file.name)
        with suppress(OSError):
            for lock in _SHARED_MEMORY.glob(f"{stem}_[es]l"):
                with lock.open("rb") as opened:
                    fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
            file.unlink()


@contextmanager
def _signals_ignored() -> Iterator[None]:
    """A second Ctrl-C must not leave nodes behind."""
    before = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
