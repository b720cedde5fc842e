"""Time to act: the paper's way, `paper` mode and the default profile, in turn on the same frames.

python benchmarks/time_to_act.py [--decisions N] [--seed N] [--set KEY=VALUE ...]

The baseline makes one call after another with plain `generate`, encodes every image again, and awaits each whole
reply. `paper` mode runs its own calls, but its memory is given the baseline's replies. So both are asked exactly the
same questions, even where rounding has changed a word. Wall time counts all work, that done while moving included.
"""

import argparse
import time
from collections import deque
from dataclasses import dataclass, field
from unittest import mock

import numpy as np
import torch
from walks import walks

from preact_nav_core.assembly import load_parts
from preact_nav_core.harness.loop import Harness
from preact_nav_core.settings import load_settings
from preact_nav_core.vlm.local import LocalChat
from preact_nav_core.vlm.local.constraints import Json
from preact_nav_core.vlm.odds import Odds
from preact_nav_core.vlm.protocol import ChatError


class Weighed(Json):
    """Also works out each verdict's probability, from the logits that the reply was really picked from."""

    latest: "Weighed"

    def __init__(self, vocabulary, schema, max_tokens):
        super().__init__(vocabulary, schema, max_tokens)
        self._decode, verdicts = vocabulary.decode_str, schema["properties"].get("verdict", {}).get("enum")
        self.odds, Weighed.latest = verdicts and Odds(verdicts), self

    def pick(self, logits):
        if not (self.odds and len(self.odds.open) > 1):
            return super().pick(logits)
        allowed = np.flatnonzero(np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)[: len(logits)]).tolist()
        reach = {token: self._reach(self._decode([*self.tokens, token])) for token in allowed}
        token = super().pick(logits)
        weights = logits.float()[allowed].softmax(0).tolist()
        self.odds.step(list(zip(weights, reach.values(), strict=True)), reach[token])
        return token

    def _reach(self, text):
        return {each for each in self.odds.open if (full := f'{{"verdict": "{each}"')[: len(text)] == text[: len(full)]}


def answer(call, *arguments):
    try:
        return call(*arguments), Weighed.latest.odds
    except ChatError as error:
        return error, None


def given(reply):
    if isinstance(reply, ChatError):
        raise reply
    return reply


class Baseline:
    def __init__(self, settings):
        self._chat, self.calls = LocalChat(settings, reuse=False), deque()

    def complete(self, message, schema, max_tokens):
        reply, odds = answer(self._chat.complete, message, schema, max_tokens)
        self.calls.append((message[0], reply, odds))
        return given(reply)


class Shadow:
    def __init__(self, settings, baseline):
        self._chat, self._baseline, self.gaps = LocalChat(settings), baseline, []
        self.prefill = self._chat.prefill

    def complete(self, message, schema, max_tokens):
        return self.stream(message, schema, max_tokens, lambda _: True)

    def stream(self, message, schema, max_tokens, reader):
        prompt, reply, wanted = self._baseline.calls.popleft()
        assert prompt == message[0], "the two sides were asked different questions"

        def read(text):
            """Where rounding has changed an early field, the baseline's is acted on, at the same point."""
            return not isinstance(reply, ChatError) and reader(reply.text[: len(text)])

        try:
            answer(self._chat.stream, message, schema, max_tokens, read)
        finally:
            if wanted:
                odds = Weighed.latest.odds.probabilities
                self.gaps.append(max(abs(odds[each] - p) for each, p in wanted.probabilities.items()))
        return given(reply)


@dataclass
class Side:
    act_s: list[float] = field(default_factory=list)
    wall_s: float = 0.0
    calls: int = 0
    failed: int = 0

    def decide(self, harness, frame):
        start_s = time.perf_counter()
        decision = harness.decide(frame, start=lambda _: None)  # as on a robot, which takes an action early
        harness.prepare()
        self.wall_s += time.perf_counter() - start_s
        self.act_s.append(decision.time_to_act_s)
        self.calls += len(decision.context.calls)
        self.failed += sum(call.failure is not None for call in decision.context.calls)
        return decision

    def add(self, other):
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    @property
    def figures_s(self):
        return np.array([*np.percentile(self.act_s, [50, 90]), self.wall_s])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--decisions", type=int, default=10, help="on each walk")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[], dest="pairs")
    options = parser.parse_args()
    default = load_settings("cpu", ["reasoner.deadline_s=600", *options.pairs])
    paper = default.changed({"harness.mode": "paper"})
    routes = walks(default, options.seed, options.decisions, 2.0)
    baseline = Baseline(paper)
    shadow = Shadow(paper, baseline)
    systems = {
        "baseline": (load_parts(paper, chat=baseline), paper.harness),
        "paper": (load_parts(paper, chat=shadow), paper.harness),
        "default": (load_parts(default), default.harness),
    }
    sides = {(walk, name): Side() for walk in (*(each.name for each in routes), "all") for name in systems}
    with mock.patch("preact_nav_core.vlm.local.chat.Json", Weighed):
        for walk in routes:
            harnesses = {name: Harness(*system, walk.goal, "driving") for name, system in systems.items()}
            for frame in walk.frames:
                for name, harness in harnesses.items():
                    decision = sides[walk.name, name].decide(harness, frame)
                    calls = ", ".join(f"{call.operation} {call.seconds:.2f}" for call in decision.context.calls)
                    print(f"{walk.name}, {name}: acts after {decision.time_to_act_s:.2f} s ({calls})", flush=True)

    print(
        f"\n{default.reasoner.model}, {torch.get_num_threads()} threads. In brackets: times faster than the baseline.\n"
    )
    print("| Walk | Side | Decisions | VLM calls | Failed | Median s | P90 s | Wall s |\n" + "|---" * 8 + "|")
    for (walk, name), side in sides.items():
        if walk != "all":
            sides["all", name].add(side)
        ratios = sides[walk, "baseline"].figures_s / side.figures_s
        cells = " | ".join(f"{each:.2f} ({ratio:.1f})" for each, ratio in zip(side.figures_s, ratios, strict=True))
        print(f"| {walk} | {name} | {len(side.act_s)} | {side.calls} | {side.failed} | {cells} |")
    if gaps := shadow.gaps:
        print(
            f"\nProbabilities of {len(gaps)} verdicts, paper against baseline: they differ by {np.median(gaps):.3f}",
            end=" ",
        )
        print(f"(median), {max(gaps):.3f} (most), and {sum(gap > 0.05 for gap in gaps)} by more than 0.05.")


if __name__ == "__main__":
    main()
