"""Runs episodes in this process. Any number of threads may share a worker, and with it the models."""

import pkgutil
import sys
import threading
from dataclasses import dataclass, replace
from typing import Any

from preact_nav_core.assembly import load_leader, load_reader, load_reasoner, uses_vlm
from preact_nav_core.benchmark import metrics
from preact_nav_core.benchmark.cache import CachedChat, Replies
from preact_nav_core.benchmark.controls import Blind
from preact_nav_core.benchmark.faulty_policy import FaultyPolicy
from preact_nav_core.benchmark.methods import METHODS
from preact_nav_core.benchmark.oracles import Oracle, show_the_truth
from preact_nav_core.benchmark.probes import Probes
from preact_nav_core.benchmark.results import Result
from preact_nav_core.benchmark.suites import Task
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action
from preact_nav_core.harness.episode import Ending, EpisodeOver, navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Decision, Rollout
from preact_nav_core.harness.seams import Perception, Policy, Progress, Sandbox
from preact_nav_core.language import read_instruction
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Frame, Observation
from preact_nav_core.perception.measurement import Measurement, Search
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.policies import load_policy
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.runs import DecisionRecord, DecisionSnapshot, EpisodeSnapshot, episode_snapshot, snapshot
from preact_nav_core.sandboxes import load_sandbox
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import load_chat
from preact_nav_core.vlm.protocol import Chat


@dataclass(frozen=True)
class Job:
    task: Task
    method: str
    sentence: str = ""  # given in place of the episode's own


@dataclass(frozen=True)
class Finished:
    decisions: list[DecisionSnapshot]
    episode: EpisodeSnapshot


class Worker:
    def __init__(self, settings: Settings, replies: Replies) -> None:
        self._settings, self._replies = settings, replies
        self._chat: Chat | None = None
        self._sandbox: Sandbox | None = None
        self._thread = threading.local()
        self._networks = threading.Lock()
        self._cancelled = False

    def close(self) -> None:
        """End every episode at its next stage."""
        self._cancelled = True

    def run(self, job: Job) -> Finished:
        """A fault of the episode becomes its outcome. A part that cannot be loaded raises: it would fail them all."""
        settings = self._settings.changed(METHODS[job.method].changes)
        with self._networks:
            chat = self._chat_for(job.method, settings)
            parts = self._parts_for(job.method, settings, chat)
        decisions = _Decisions(job, chat)
        if job.method == "full" and settings.bench.probe_every and chat and parts.sandbox:
            paper = settings.changed({"harness.mode": "paper"})
            decisions.probes = Probes(settings, PaperReasoner(paper, chat), parts.sandbox)

        goal = None
        details: dict[str, Any] = {"reference_m": None, "path_m": None}
        try:
            with job.task.open(settings, parts.policy.goal_kinds, parts.policy.frame_period_s) as trial:
                try:
                    show_the_truth(trial.world, chat, parts.sandbox)
                    goal = replace(trial.goal, text=job.sentence) if job.sentence else trial.goal
                    harness = Harness(parts, settings.harness, goal, "offline", self._checkpoint, trial.on_free_space)
                    ending = navigate(trial.world, harness, trial.max_decisions, decisions.add)
                finally:
                    details = trial.details()
        except Exception as error:  # noqa: BLE001 - one episode must not end the run
            ending = Ending("error", str(error) if isinstance(error, PreactError) else repr(error))
        episode = episode_snapshot(
            job.task.id, source=job.task.source, method=job.method, ending=ending, goal=goal, **details
        )
        episode.line["success"] = metrics.score([Result.model_validate(episode.line)])[0].sr > 0
        if isinstance(chat, CachedChat):
            failures = [call["failure"] for each in decisions.kept for call in each.line["calls"]]
            episode.line["unanswered_calls"] = failures.count("late") + failures.count("dead")
        if settings.bench.images == "none" or (settings.bench.images == "failed" and episode.line["success"]):
            for each in (*decisions.kept, episode):
                each.images.clear()
        return Finished(decisions.kept, episode)

    def _checkpoint(self) -> None:
        if self._cancelled:
            raise EpisodeOver("cancelled", "The run was interrupted.")

    def _chat_for(self, name: str, settings: Settings) -> Chat | None:
        method = METHODS[name]
        if method.chat:
            kind = pkgutil.resolve_name(method.chat)
            stand_in: Chat = kind(settings) if issubclass(kind, Oracle) else kind()
            return stand_in
        if not uses_vlm(settings) or (settings.reasoner.name and not method.reasoner):
            return None
        self._chat = self._chat or load_chat(self._settings)
        return CachedChat(settings, self._replies, self._chat)

    def _parts_for(self, name: str, settings: Settings, chat: Chat | None) -> Parts:
        # A policy holds one goal's history, so each thread has its own.
        policy: Policy = getattr(self._thread, "policy", None) or load_policy(self._settings)
        self._thread.policy = policy
        if settings.bench.drift or settings.bench.wrong_turns or settings.bench.early_stops:
            policy = FaultyPolicy(settings, policy)
        if name == "blind":
            policy = Blind(settings, policy)
        baseline = METHODS[name].reasoner
        reasoner = pkgutil.resolve_name(baseline)(settings, chat) if baseline else load_reasoner(settings, chat)
        sandbox = None
        if METHODS[name].sandbox:
            sandbox = pkgutil.resolve_name(METHODS[name].sandbox)(settings)
        elif reasoner and settings.harness.sandbox:
            sandbox = self._sandbox = self._sandbox or _SandboxInTurn(load_sandbox(self._settings))
        # A baseline reads nothing that perception measures, so only what the policy needs is run.
        perceiver = Perceiver(settings.changed(METHODS["policy"].changes) if baseline else settings)
        read = read_instruction if METHODS[name].chat else load_reader(settings, chat)
        perception = _PerceptionInTurn(perceiver, self._networks)
        return Parts(perception, policy, reasoner, sandbox, Map(settings), read, load_leader(settings, chat))


class _Decisions:
    """One episode's snapshots, with what only a benchmark knows."""

    def __init__(self, job: Job, chat: Chat | None) -> None:
        self._job = job
        self._first_seconds = chat.first_seconds if isinstance(chat, CachedChat) else []
        self.kept: list[DecisionSnapshot] = []
        self.probes: Probes | None = None

    def add(self, decision: Decision) -> None:
        taken = snapshot(decision, self._job.task.id, self._job.method)
        self.kept.append(taken)
        self._restore_times(taken.line)
        if self.probes:
            taken.line["probes"] = self.probes.measure(decision)
        self._first_seconds.clear()
        if (torch := sys.modules.get("torch")) and hasattr(torch, "cuda") and torch.cuda.is_initialized():
            taken.line["gpu_peak_gib"] = torch.cuda.max_memory_allocated() / 2**30

    def _restore_times(self, line: DecisionRecord) -> None:
        """Or the method that happened to ask second would look the quicker."""
        answered = (call for call in line["calls"] if call["failure"] not in ("late", "dead"))
        for call, first_s in zip(answered, self._first_seconds, strict=False):
            if first_s is not None:
                line["cache_saved_s"] = round(line.get("cache_saved_s", 0.0) + first_s - call["seconds"], 6)
                call["seconds"], call["cached"] = round(first_s, 6), True


class _PerceptionInTurn:
    """Its networks load on first use, and each already uses every core."""

    def __init__(self, perception: Perception, turn: threading.Lock) -> None:
        self._perception, self._turn = perception, turn

    def reset(self) -> None:
        self._perception.reset()

    def measure(self, frame: Frame, search: Search | None = None) -> Measurement:
        with self._turn:
            return self._perception.measure(frame, search)


class _SandboxInTurn:
    """A diffusion pipeline keeps state between its steps."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox, self._turn = sandbox, threading.Lock()

    def predict(self, observation: Observation, action: Action, progress: Progress | None = None) -> Rollout:
        with self._turn:
            return self._sandbox.predict(observation, action, progress)
