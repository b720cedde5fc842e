"""The words that place one thing by another."""

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.steps import RelationKind

RELATIONS: dict[str, RelationKind] = {
    p.OPPOSITE: "opposite",
    p.BEHIND: "behind",
    p.IN_FRONT_OF: "in_front_of",
    "(?:in )?between|in the middle of(?= (?:the|§)(?: [^ .,]+){0,2} and (?:the|§) )": "between",
    "before (?:you (?:reach|get to|hit|come to|arrive at)|getting to|reaching(?= the next ))": "before",
    p.BEFORE: "before",
    p.AFTER: "after",
    f"{p.ONE_SIDE_OF}|{p.NEXT_TO}|on the ground floor of": "next_to",
    "(?:a few|a couple(?: of)?) (?:steps|feet|yards|met(?:re|er)s|paces)(?: away)? from": "next_to",
    f"(?:at|on|in) the (?:end(?! of the {p.ROAD} )|middle|edge|side|foot|top) of": "next_to",
    "at|in|on|inside|above|within|along|among|where": "next_to",
}
FAR_FROM = (
    "(?<=stands )apart from|nowhere (?:near|close to)|not anywhere near|(?:(?:well|far|a long way) )?away from"
    "|(?:far|a long way) from"
)
