"""Orders not to go somewhere. The thing becomes an exclusion of every stop."""

import re

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.things import ThingReader


def read_forbidden(cursor: Cursor, things: ThingReader, route: Route) -> bool:
    start = cursor.at
    verb = cursor.take(f"(?:i )?(?:do not|not|never)(?: want to)? (?:{v.GO}|{v.PARK}|{v.STOP}|{v.DELIVER}|{v.SEEK})")
    lead = verb or cursor.take(
        "not(?! (?:many|much|too|far|long) )|ignore|skip|forget(?: about)?|instead of(?: going| stopping)?"
    )
    if not lead or cursor.sees("until|till"):
        cursor.back_to(start)
        return False
    if lead.split()[-1] not in ("go", "stop"):
        cursor.take(f"(?:it|this|them|{p.DETERMINER} \\w+)(?: off)?(?= (?:to|at|by) )")
    is_place = cursor.take("to|at|by|outside|in front of") or not verb
    thing = things.read(depth=1) if is_place or re.search(f"{v.SEEK}$", lead) else None
    if thing is None or thing.is_junction:
        raise cursor.refusal("Say where to go. A way that must be avoided cannot be given in words.", start)
    while thing:
        route.shunned.append(thing)
        things.mentions.add(thing)
        thing = things.read(depth=1) if cursor.take("(?:or|nor)(?: to| at)?") else None
    return True
