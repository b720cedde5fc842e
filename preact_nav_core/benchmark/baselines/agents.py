"""Each baseline's own way of choosing. The docstrings say what was kept of each method, and what was adapted."""

from collections import deque
from typing import Any

from pydantic import BaseModel

from preact_nav_core.benchmark.baselines.chooser import Chooser, Step, Thought, ViewpointChoice
from preact_nav_core.vlm.replies import Phrase

_HISTORY_STEPS = 8
_RETRIEVED = 2
_PANEL = ("getting to the destination", "staying on free, walkable ground", "not undoing earlier progress")


class Description(BaseModel):
    left: Phrase
    ahead: Phrase
    right: Phrase

    def __str__(self) -> str:
        return f"Left: {self.left} Ahead: {self.ahead} Right: {self.right}"


class Itinerary(BaseModel):
    actions: Phrase
    landmarks: Phrase


class Note(BaseModel):
    note: Thought


class DirectVlm(Chooser):
    """One look and one answer."""

    def choose(self, step: Step) -> ViewpointChoice:
        return step.choose("direct_choose", sees=True)


class NavGpt(Chooser):
    """Views become text, and a language-only agent thinks, acts and keeps a summary of its history.

    The VLM describes left, ahead and right, in place of captioners and a detector on a panorama. 3 calls a decision.
    """

    def reset(self) -> None:
        self._summary = self._last_move = ""

    def choose(self, step: Step) -> ViewpointChoice:
        scene = step.ask("describe_scene", Description, sees=True)
        if self._last_move:
            self._summary = step.ask(
                "navgpt_history", Note, summary=self._summary, last_move=self._last_move, scene=scene
            ).note
        choice = step.choose("navgpt_act", summary=self._summary, scene=scene)
        self._last_move = f"{step.viewpoints[choice.viewpoint]}. Thought: {choice.thought}"
        return choice


class OpenNav(Chooser):
    """Understand the instruction, estimate progress, decide; perception adds objects and their distances.

    The VLM judges distances from colour images. One decision is made, where the published code samples three and
    fuses them. History is the last 8 steps. 4 calls a decision.
    """

    def reset(self) -> None:
        self._plan: Itinerary | None = None
        self._history: deque[str] = deque(maxlen=_HISTORY_STEPS)

    def choose(self, step: Step) -> ViewpointChoice:
        self._plan = self._plan or step.ask("analyse_instruction", Itinerary)
        scene = step.ask("describe_scene", Description, sees=True)
        objects = step.ask("locate_objects", Description, sees=True)
        choice = self._decide(step, scene, {"plan": self._plan, "scene": scene, "objects": objects})
        self._history.append(f"Saw: {scene} Thought: {choice.thought} Moved: {step.viewpoints[choice.viewpoint]}.")
        return choice

    def _decide(self, step: Step, scene: Description, known: dict[str, Any]) -> ViewpointChoice:
        known = self._with_progress(step, known | {"history": list(self._history)})
        return step.choose("navigate_by_plan", **known)

    def _with_progress(self, step: Step, known: dict[str, Any]) -> dict[str, Any]:
        return known | {"progress": step.ask("estimate_progress", Note, **known).note}


class DiscussNav(OpenNav):
    """Experts on the instruction, the scene and completion inform several opinions; another tests those that differ.

    Decoding is greedy, so three opinions differ by their concern and not by sampling. They are grouped by viewpoint in
    code. 7 or 8 calls a decision.
    """

    def _decide(self, step: Step, scene: Description, known: dict[str, Any]) -> ViewpointChoice:
        summary = [step.ask("summarise_trajectory", Note, history=list(self._history)).note] if self._history else []
        known = self._with_progress(step, known | {"history": summary})
        # Decoding is greedy, so the opinions differ by what each weighs most, not by sampling.
        opinions = [step.choose("navigate_by_plan", concern=concern, **known) for concern in _PANEL]
        fused: dict[str, list[str]] = {}
        for opinion in opinions:
            fused.setdefault(opinion.viewpoint, []).append(opinion.thought)
        return opinions[0] if len(fused) == 1 else step.choose("test_decision", list(fused), opinions=fused, **known)


class EvoNav(OpenNav):
    """Adds a forecast of the next actions and landmarks, and lessons from the most similar earlier scenes.

    It is built from the method's abstract. Experience ends with the episode, so that the order of episodes cannot
    change a result. 6 calls a decision.
    """

    def reset(self) -> None:
        super().reset()
        # Lessons end with the episode, or results would depend on the order in which episodes ran.
        self._lessons: list[tuple[set[str], str]] = []
        self._last: tuple[Description, Itinerary] | None = None

    def _decide(self, step: Step, scene: Description, known: dict[str, Any]) -> ViewpointChoice:
        if self._last:
            before, forecast = self._last
            lesson = step.ask("draw_lesson", Note, last_step=self._history[-1], future=forecast, scene=scene).note
            self._lessons.append((_words(before), lesson))
            self._last = None
        words = _words(scene)
        alike = sorted(self._lessons, key=lambda each: -len(each[0] & words) / max(len(each[0] | words), 1))
        known = known | {"history": list(self._history), "lessons": [lesson for _, lesson in alike[:_RETRIEVED]]}
        future = step.ask("predict_future", Itinerary, **known)
        choice = step.choose("navigate_by_plan", **self._with_progress(step, known | {"future": future}))
        self._last = scene, future
        return choice


def _words(scene: Description) -> set[str]:
    return set(f"{scene.left} {scene.ahead} {scene.right}".lower().split())
