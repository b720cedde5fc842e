"""Finds every template in the package, so a new one is covered without being listed."""

from pathlib import Path

import jinja2
import jinja2.meta
import pytest

import preact_nav_core
from preact_nav_core.vlm.templates import Templates

PACKAGE = Path(preact_nav_core.__file__).parent
PATHS = sorted(PACKAGE.rglob("*.jinja"))


class Anything(int):
    """Serves as a number, a text, a list, a mapping or an object. 0 is the empty one of each."""

    def __str__(self):
        return "VALUE"

    def __getattr__(self, name):
        if name.startswith(("_", "jinja_")):
            raise AttributeError(name)
        return self

    def __getitem__(self, _):
        return self

    def __len__(self):
        return int(self)

    def __iter__(self):
        return iter([Anything(2)] * self)

    def items(self):
        return [(each, each) for each in self]


def lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def as_sent_and_as_written(path, value):
    """The second is rendered with every line break of the file kept."""
    plain = jinja2.Environment(loader=jinja2.FileSystemLoader(path.parent), keep_trailing_newline=True)
    trees = [plain.parse(each.read_text(encoding="utf-8")) for each in path.parent.glob("*.jinja")]
    fields = {name: value for tree in trees for name in jinja2.meta.find_undeclared_variables(tree)}
    return Templates(path.parent).render(path.stem, **fields), plain.get_template(path.name).render(fields)


@pytest.mark.parametrize("value", [Anything(2), Anything(0)], ids=["filled", "empty"])
@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_it_renders_and_no_lines_run_together(path, value):
    sent, written = as_sent_and_as_written(path, value)
    assert lines(sent) == lines(written) != []
    assert not any(mark in sent for mark in ("{{", "{%", "%}", "{#"))


def test_the_check_sees_lines_that_run_together(tmp_path):
    (tmp_path / "bad.jinja").write_text("{% if goal %}Find {{ goal }}{% endif %}\nIs it clear?")
    sent, written = as_sent_and_as_written(tmp_path / "bad.jinja", Anything(2))
    assert (lines(sent), lines(written)) == (["Find VALUEIs it clear?"], ["Find VALUE", "Is it clear?"])


def test_each_can_be_replaced_from_one_folder():
    assert {path.parent.name for path in PATHS} == {"prompts"}
    assert len({path.name for path in PATHS}) == len(PATHS)
