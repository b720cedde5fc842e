"""How many of people's sentences `preact-nav understand` reads right, misreads and refuses.

python benchmarks/sentences.py FILE... [--show] [--set KEY=VALUE ...]

The files are data/commands/test_commands.json of talk2car/Talk2Car, and
datasets/map2seq_unseen/data/test.json of raphael-sch/map2seq_vln. Lines of JSON with a "text" will also do. Their
licences keep the sentences out of this project, so sentence_labels.tsv knows each by its SHA-256. They are
model-labelled.

Sentences of these two files whose hashes divide by 3 are held out: develop on the others, and on the other splits. The
sample is the first 50 routes in order of hash, and the first 100 commands from hash 80 on that say "stop", "park",
"pull over", "pull up", "drop me" or "drop us" and are in no other split. Commands with lower hashes have been read.
"""

import argparse
import csv
import hashlib
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

LABELS = Path(__file__).with_name("sentence_labels.tsv")
FIELDS = ("command", "navigation_text", "text")
UNCHECKED = "*"
VERDICTS = ("right", "misread", "refused")


def key_of(text):
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def sentences_in(path):
    text = path.read_text()
    try:
        rows = json.loads(text)["commands"]
    except json.JSONDecodeError:
        rows = [json.loads(line) for line in text.splitlines()]
    return {" ".join(row[field].split()) for row in rows for field in FIELDS if field in row}


def understand(texts, pairs):
    command = [sys.executable, "-c", "from preact_nav_core.cli import main; main()", "understand", "--json"]
    command += [f"--set={pair}" for pair in pairs]
    output = subprocess.run([*command, "--", *texts], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def turns_of(steps):
    """Each turn's side, and which junction it is since the turn before. A U-turn is "round"."""
    turns, junctions = [], 0
    for step in steps:
        thing = step["thing"]
        is_junction = bool(thing and thing["is_junction"])
        count = max(thing["ordinal"] or 1, 1) if is_junction else 1
        if step["turn_round_first"]:
            turns.append(("round", 0))
        if step["do"] == "turn":
            turns.append((step["side"], junctions + count))
            junctions = 0
        elif is_junction:
            junctions += count
    return turns


def turns_fit(label, steps):
    """A label is such as "left:2 right". A turn without a number may be at any junction."""
    wanted = [each.partition(":") for each in label.split()]
    turns = turns_of(steps)
    if len(wanted) != len(turns):
        return False
    pairs = zip(wanted, turns, strict=True)
    return all(side == turn[0] and count in ("", str(turn[1])) for (side, _, count), turn in pairs)


def words_fit(label, thing):
    """A label is alternatives with | between them. "-" is no thing, and "junction" any junction."""
    if thing is None:
        return "-" in label.split("|")
    words = {*thing["words"].split(), thing["kind"]}
    return any(set(each.split()) <= words for each in label.split("|"))


def value_fits(label, value):
    return label == UNCHECKED or str(value or "") in label.split("|")


def faults(label, steps):
    if label["target"] == "refuse":
        return ["should be refused"]
    stop = steps[-1]
    thing = stop["thing"] or {"side": None, "across_street": None, "ordinal": None, "relations": []}
    neighbours = [other for relation in thing["relations"] for other in relation["others"]]
    checks = {
        "turns": turns_fit(label["turns"], steps),
        "stops": sum(step["do"] == "stop" for step in steps) == 1,
        "target": words_fit(label["target"], stop["thing"]),
        "where": value_fits(label["where"], stop["where"]),
        "side": value_fits(label["side"], "across" if thing["across_street"] else thing["side"]),
        "ordinal": value_fits(label["ordinal"], thing["ordinal"]),
        "neighbour": not label["neighbour"] or any(words_fit(label["neighbour"], each) for each in neighbours),
    }
    return [name for name, passed in checks.items() if not passed]


def judge(label, reading, *, show):
    wrong = faults(label, reading["steps"]) if reading["understood"] else []
    verdict = "misread" if wrong else "right" if reading["understood"] else "refused"
    if show and verdict != "right":
        print(f"{verdict} {wrong or ''}: {reading['text']}\n    {reading.get('echo') or reading['reason']}")
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="list those that are not right")
    parser.add_argument("--set", action="append", default=[], dest="pairs", metavar="KEY=VALUE")
    arguments = parser.parse_args()
    with LABELS.open() as file:
        labels = {row["sha256"]: row for row in csv.DictReader(file, delimiter="\t", restval="")}
    counts = {}
    for path in arguments.files:
        texts = sorted(text for text in sentences_in(path) if key_of(text) in labels)
        if not texts:
            sys.exit(f"No sentence in {path} has a label.")
        readings = understand(texts, arguments.pairs)
        verdicts = [judge(labels[key_of(each["text"])], each, show=arguments.show) for each in readings]
        counts[path.name] = Counter(verdicts)
    counts["all"] = sum(counts.values(), Counter())
    print("| Sentences | Count | Right | Misread | Refused |\n" + "|---" * 5 + "|")
    for name, count in counts.items():
        cells = [f"{count[verdict]} ({count[verdict] / count.total():.0%})" for verdict in VERDICTS]
        print(f"| {name} | {count.total()} | {' | '.join(cells)} |")
    start_s = time.perf_counter()
    understand(["Turn right at the bank and stop at the second red door"], arguments.pairs)
    print(f"\nOne sentence, from a new process: {time.perf_counter() - start_s:.2f} s.")


if __name__ == "__main__":
    main()
