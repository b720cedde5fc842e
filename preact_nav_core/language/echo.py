"""Says an Instruction back in short plain words, so that a misreading is seen before the robot has gone far."""

from dataclasses import replace

from preact_nav_core.language.steps import LAST, Instruction, Relation, Step, Thing

_ORDINALS = {1: "next", 2: "second", 3: "third", 4: "fourth", 5: "fifth", LAST: "last"}


def echo(instruction: Instruction) -> str:
    """As in: Turn right at the bank, then stop at the second door on the left."""
    steps = ", then ".join(echo_step(step) for step in instruction.steps)
    text = f"{steps[:1].upper()}{steps[1:]}."
    if instruction.unused:
        quoted = ", ".join(f'"{words}"' for words in instruction.unused)
        text += f" Not used: {quoted}."
    return text


def echo_step(step: Step) -> str:
    words = ["turn round and"] if step.turn_round_first else []
    words.append(step.do)
    if step.side:
        words.append(step.side)
    if step.distance_m:
        words.append(f"{step.distance_m:g} m")
    if step.thing and step.where == "between" and step.thing.relations:
        first, *others = step.thing.relations
        ends = replace(step.thing, relations=tuple(others)), first.others[0]
        words += ["between", " and ".join(map(echo_thing, ends))]
    elif step.thing:
        words += [*_preposition(step), echo_thing(step.thing)]
    return " ".join(words)


def _preposition(step: Step) -> list[str]:
    words = [f"{step.offset_m:g} m"] if step.offset_m else []
    if step.beside:
        return [*words, f"to the {step.beside} of"]
    if step.where != "at":
        return [*words, step.where.replace("_", " ")]
    return {"pass": [], "go": ["to"]}.get(step.do, ["at"])


def echo_thing(thing: Thing) -> str:
    words = [_article(thing), _ordinal(thing), _own_words(thing)]
    words += [f"({each})" for each in (*thing.attributes, thing.name, thing.number) if _is_missing(each, thing)]
    if thing.side:
        words.append(f"on the {thing.side}")
    if thing.across_street is not None:
        words.append("across the street" if thing.across_street else "on this side of the street")
    if thing.relations:
        words.append(" and ".join(_relation(relation) for relation in thing.relations))
    words += [f"(not {echo_thing(other)})" for other in thing.exclusions]
    return " ".join(filter(None, words))


def _article(thing: Thing) -> str:
    if thing.is_any and not thing.ordinal:
        return "any"
    is_proper = thing.kind in ("", "home") or thing.words.startswith(f"{thing.name.lower()}'s")
    is_proper = is_proper or bool(thing.number and thing.words.endswith(thing.number.lower()))
    return "" if is_proper and not thing.ordinal else thing.owner or "the"


def _own_words(thing: Thing) -> str:
    return thing.words.replace(thing.name.lower(), thing.name, 1)


def _is_missing(detail: str, thing: Thing) -> bool:
    return detail.lower() not in thing.words.lower()


def _ordinal(thing: Thing) -> str:
    ordinal = thing.ordinal
    if ordinal is None or (thing.is_junction and thing.words.startswith("end of")):
        return ""
    if thing.is_junction and thing.words.startswith(f"{ordinal} "):
        return "next"
    if thing.is_any and ordinal == 1:
        return "nearest"
    ending = "th" if ordinal // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(ordinal % 10, "th")
    return _ORDINALS.get(ordinal, f"{ordinal}{ending}")


def _relation(relation: Relation) -> str:
    words = f"to the {relation.side} of" if relation.side else relation.kind.replace("_", " ")
    if relation.negated:
        words = f"not {words}"
    return f"{words} {' and '.join(echo_thing(other) for other in relation.others)}"
