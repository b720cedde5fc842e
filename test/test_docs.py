import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from small_models import small_models

from preact_nav_core.runs import Run
from preact_nav_core.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def run_example(name, folder, *arguments):
    code = re.search(rf"```python\n(# {name}\n.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL)[1]
    (folder / name).write_text(code)
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=folder, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_settings_page_is_current():
    made = runpy.run_path(str(ROOT / "scripts/settings_page.py"))["page"]()
    assert (ROOT / "docs/settings.md").read_text() == made, "Run: python scripts/settings_page.py > docs/settings.md"


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or anchor in anchors(path)


@each_page
def test_the_settings_that_a_page_names_exist(page):
    keys = Settings.definitions()
    sections = "|".join({key.partition(".")[0] for key in keys if "." in key})
    named = re.findall(rf"(?:`|--set )((?:{sections})\.\w+)[`=]", page.read_text())
    assert {each for each in named if not each.endswith((".png", ".json", ".yaml"))} <= keys.keys()


def test_the_example_policy_reasoner_and_sandbox(tmp_path):
    parts = ("policy.name=my_parts:Beeline", "reasoner.name=my_parts:ShortSteps", "sandbox.name=my_parts:Still")
    pairs = (*parts, *small_models(), "sim.exact_goal=true", "sim.width=160", "sim.max_decisions=1")
    command = "-c", "from preact_nav_core.cli import main; main()", "sim", "--out=run"
    run_example("my_parts.py", tmp_path, *command, *(f"--set={pair}" for pair in pairs))
    (decision,) = Run(tmp_path / "run").decisions()
    verdicts = [[review["verdict"] for review in each] for each in decision["reviews"]]
    assert verdicts == [["UNRESOLVED", "CONTRADICTED"], ["UNRESOLVED", "SUPPORTED"]]


def test_the_example_world(tmp_path):
    assert run_example("my_world.py", tmp_path, "my_world.py") == "stopped\n"
