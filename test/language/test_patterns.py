"""A pattern that is compiled late matches as it would have done."""

import random
import re

import pytest

from preact_nav_core.language.grammar import paraphrases
from preact_nav_core.language.grammar.patterns import LazyPattern, without_lookarounds


@pytest.mark.parametrize(
    ("pattern", "relaxed"),
    [
        ("(?<! a )go(?= (?:to|(?!x)up) ) (on)", "(?:)go(?:) (on)"),
        (r"a(?![)(]\))b", "a(?:)b"),
        (r"\(?=a", r"\(?=a"),
        ("(?>a(?!b)|ab)c", "(?>a(?!b)|ab)c"),
        ("(?:(?:a a|a(?= b)) )*c", "(?:(?:a a|a(?= b)) )*c"),
    ],
)
def test_only_lookarounds_are_left_out(pattern, relaxed):
    assert without_lookarounds(pattern) == relaxed


def test_each_rule_finds_what_its_whole_pattern_does():
    rng = random.Random(0)
    found = 0
    for pattern in [pattern for table in paraphrases._TABLES for pattern in table]:
        lazy, whole = LazyPattern(pattern), re.compile(pattern)
        phrases = [*re.findall("[a-z]+(?: [a-z]+)*", without_lookarounds(pattern)), "the", "gate", ",", "."]
        for _ in range(30):
            line = f". {' '.join(rng.choices(phrases, k=rng.randint(1, 8)))} . "
            expected = [match.regs for match in whole.finditer(line)]
            assert [match.regs for match in lazy.find_all(line)] == expected, line
            found += len(expected)
    assert found > 50
