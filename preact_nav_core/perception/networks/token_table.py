"""A tokenizer kept on disk, of which only the part that one phrase can use is loaded.

SigLIP 2's takes seconds and 300 MB to load whole, during which no other thread runs. Byte-pair encoding only ever makes
pieces of the text itself, so the rest of its vocabulary cannot change the result.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from preact_nav_core.errors import needs_extra

with needs_extra("models"):
    from tokenizers import Tokenizer

TOKENS = "tokens.sqlite"
_BYTES = tuple(f"<0x{byte:02X}>" for byte in range(256))  # for letters that the vocabulary lacks
_LONGEST_PIECE = 48


def write_table(tokenizer: Tokenizer, path: Path) -> None:
    whole = json.loads(tokenizer.to_str())
    model, vocabulary, merges = whole["model"], {}, []
    if model["type"] == "BPE" and not model["continuing_subword_prefix"]:
        vocabulary, merges = model["vocab"], model["merges"]
        always = (*_BYTES, model["unk_token"], *(each["content"] for each in whole["added_tokens"]))
        model |= {"vocab": {token: vocabulary[token] for token in always if token in vocabulary}, "merges": []}
        # One that is not in the vocabulary would be numbered by the vocabulary's size.
        model["vocab"] |= {each["content"]: each["id"] for each in whole["added_tokens"]}
    with closing(sqlite3.connect(path)) as table, table:
        table.execute("CREATE TABLE rest (json TEXT)")
        table.execute("CREATE TABLE tokens (token TEXT PRIMARY KEY, id INTEGER) WITHOUT ROWID")
        table.execute(
            "CREATE TABLE merges (token TEXT, rank INTEGER, first TEXT, PRIMARY KEY (token, rank)) WITHOUT ROWID"
        )
        table.execute("INSERT INTO rest VALUES (?)", [json.dumps(whole)])
        table.executemany("INSERT INTO tokens VALUES (?, ?)", vocabulary.items())
        table.executemany(
            "INSERT INTO merges VALUES (?, ?, ?)", ((a + b, rank, a) for rank, (a, b) in enumerate(merges))
        )


def token_ids(path: Path, text: str) -> list[int]:
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as table:
        whole: dict[str, Any] = json.loads(table.execute("SELECT json FROM rest").fetchone()[0])
        model = whole["model"]
        pieces = json.dumps([*_pieces(Tokenizer.from_str(json.dumps(whole)), text, model.get("end_of_word_suffix"))])
        among = "token IN (SELECT value FROM json_each(?))"
        for token, token_id in table.execute(f"SELECT token, id FROM tokens WHERE {among}", [pieces]):
            model["vocab"][token] = token_id
        for token, first in table.execute(f"SELECT token, first FROM merges WHERE {among} ORDER BY rank", [pieces]):
            model["merges"].append([first, token.removeprefix(first)])
    return list(Tokenizer.from_str(json.dumps(whole)).encode(text).ids)


def _pieces(tokenizer: Tokenizer, text: str, suffix: str | None) -> set[str]:
    parts, words = {text}, []
    for added in tokenizer.get_added_tokens_decoder().values():  # each ends a word, and begins another
        parts |= {each for part in parts for each in part.split(added.content)}
    for part in parts:
        plain = tokenizer.normalizer.normalize_str(part) if tokenizer.normalizer else part
        split = tokenizer.pre_tokenizer.pre_tokenize_str(plain) if tokenizer.pre_tokenizer else [(plain, None)]
        words += [word for word, _ in split]
    return {
        word[start : start + length] + ending
        for word in words
        for start in range(len(word))
        for length in range(1, _LONGEST_PIECE + 1)
        for ending in ("", suffix or "")
    }
