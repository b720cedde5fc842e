"""`preact-nav inspect`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def inspect(
    recording: Annotated[Path, typer.Argument(help="A bag's folder, or a .mcap, .db3 or .bag file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the topics of a recording, and how many messages of each can be read."""
    from preact_nav_core.recordings.contents import contents
    from preact_nav_core.text import printable

    found = contents(recording)
    for warning in found["warnings"]:
        typer.echo(printable(f"Warning: {warning}"), err=True)
    if as_json:
        typer.echo(json.dumps(found, indent=2))
        return
    topics, duration_s = found["topics"], found["duration_s"]
    total = sum(topic["count"] for topic in topics.values())
    typer.echo(f"{total} messages on {len(topics)} topics, over {duration_s:.1f} s")
    width = max(map(len, topics), default=0)
    for name, topic in topics.items():
        rate = f"{(topic['count'] - 1) / duration_s:.1f} Hz" if topic["count"] > 1 and duration_s >= 0.1 else ""
        typer.echo(printable(f"{name:<{width}}  {topic['count']:>8}  {rate:>10}  {topic['type']}"))
