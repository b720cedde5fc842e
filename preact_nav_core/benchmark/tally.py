"""What a run's decisions add up to: time, tokens, changed actions and probes, in one pass over the file."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, MutableSequence

from preact_nav_core.runs import DecisionRecord, EpisodeKey


class Tally:
    """Only the decisions of `finished` episodes count. A cached reply counts with the time that it first took."""

    def __init__(self, decisions: Iterable[DecisionRecord], finished: Iterable[EpisodeKey]) -> None:
        self.counts: dict[EpisodeKey, defaultdict[str, float]] = {key: defaultdict(float) for key in finished}
        self.act_s: dict[str, MutableSequence[float]] = defaultdict(lambda: array("d"))
        self.preview_s: dict[str, MutableSequence[float]] = defaultdict(lambda: array("d"))
        self.call_s: dict[tuple[str, str], MutableSequence[float]] = defaultdict(lambda: array("d"))
        self.call_sizes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.gpu_peak_gib: dict[str, float] = {}
        self.feedback: dict[str, Counter[str]] = defaultdict(Counter)  # on executed revisions (appendix F.3)
        self.probes: list[tuple[str, dict[str, float]]] = []  # with the episode's id
        self._revised: set[EpisodeKey] = set()
        for line in decisions:
            if (key := (line["episode"], line["method"])) in self.counts:
                self._add_costs(line, key)
                self._add_effects(line, key)

    def totals(self, method: str) -> defaultdict[str, float]:
        totals: defaultdict[str, float] = defaultdict(float)
        for (_, other), counts in self.counts.items():
            if other == method:
                totals["episodes"] += 1
                for name, count in counts.items():
                    totals[name] += count
        return totals

    def _add_costs(self, line: DecisionRecord, key: EpisodeKey) -> None:
        counts, method = self.counts[key], key[1]
        act_s = line["time_to_act_s"] + line.get("cache_saved_s", 0.0)
        self.act_s[method].append(act_s)
        counts["decisions"] += 1
        counts["time_s"] += act_s
        for call in line["calls"]:
            counts["vlm_calls"] += 1
            counts["cached_calls"] += call.get("cached", False)
            counts["unreadable_calls"] += call["failure"] == "unreadable"
            if call["failure"] in ("late", "dead"):
                counts["unanswered_calls"] += 1
                continue
            counts["prompt_tokens"] += call["prompt_tokens"]
            counts["reply_tokens"] += call["reply_tokens"]
            self.call_s[method, call["operation"]].append(call["seconds"])
            self.call_sizes[method, call["operation"]].update(
                images=call["images"], prompt_tokens=call["prompt_tokens"], reply_tokens=call["reply_tokens"]
            )
        if previews := sum(len(reviews) > 1 for reviews in line["reviews"]):
            counts["previews"] += previews
            self.preview_s[method].extend([line["timings_s"]["preview"] / previews] * previews)
        if peak_gib := line.get("gpu_peak_gib"):
            self.gpu_peak_gib[method] = max(peak_gib, self.gpu_peak_gib.get(method, 0.0))

    def _add_effects(self, line: DecisionRecord, key: EpisodeKey) -> None:
        counts = self.counts[key]
        counts["held"] += line["held"]
        if line["reviews"] and (line["executed_index"] or line["held"] or line["released_m"] != line["actions_m"][0]):
            counts["changed"] += 1
            counts[f"changed_by_{line['reviews'][0][-1]['source']}"] += 1
        if key in self._revised and line["feedback"]:
            self.feedback[key[1]][line["feedback"]["verdict"]] += 1
        (self._revised.add if line["executed_index"] else self._revised.discard)(key)
        if line.get("probes"):
            self.probes.append((key[0], line["probes"]))
