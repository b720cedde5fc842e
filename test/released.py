"""What the released commit wrote, and what its manual showed."""

import re
from pathlib import Path

RELEASED = Path(__file__).parent / "data/released"


def example(page):
    return re.search(rf"## {page}\n\n```python\n(.*?)```", (RELEASED / "manual.md").read_text(), re.DOTALL)[1]
