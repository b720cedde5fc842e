"""Text becomes tokens. A name is one token, so that "Bank of America" holds no grammar."""

import re
import unicodedata
from typing import NamedTuple

from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.spelling import corrected, is_english, mended

NAME = "§"

_PLAIN = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'") | dict.fromkeys("“”„«»", '"'))
_TOKEN = re.compile(
    r"""(?P<quoted>"[^"]+"|(?<!\w)'[^']+'(?!\w))"""
    rf"|(?:{'|'.join(w.ABBREVIATIONS)}|(?-i:[A-Z]))\.(?!$)|no\.(?= ?\d)"
    r"|\d+:\d\d\w*|\d/\d(?:th|rd)s?|\d+(?:,\d{3})*(?:[./]\d+)?(?=(?:m|km|cm|ft)\b)|\d+(?:,\d{3})+|-?\d*[./]\d+(?<!\D\.\d)|(?<![\w-])-\d+"
    r"|\w+(?:['&-]\w+)*|[^\s\"'*]",
    re.IGNORECASE,
)
_MARKS = (
    dict.fromkeys(".!?;", ".")
    | dict.fromkeys(",:()-\u2013\u2014", ",")
    | {"&": "and", "+": "and", "°": "degrees", "%": "percent", NAME: "?"}
)
_SPELT_OUT = {
    "can't": "can not",
    "cant": "can not",
    "cannot": "can not",
    "won't": "will not",
    "dont": "do not",
    "isnt": "is not",
    "doesnt": "does not",
    "let's": "let us",
    "lets": "let us",
    "thats": "that is",
    "theres": "there is",
    "im": "i am",
    "youll": "you will",
    "wanna": "want to",
    "gonna": "going to",
    "goto": "go to",
    "infront": "in front",
    "nextto": "next to",
    "thru": "through",
    "someplace": "somewhere",
    "til": "until",
    "pls": "please",
    "thx": "thanks",
    "plz": "please",
    "u": "you",
    "ur": "your",
    "ya": "you",
    "youre": "you are",
    "opp": "opposite",
    "btwn": "between",
    "nr": "near",
    "lhs": "left hand side",
    "rhs": "right hand side",
    "no.": "number",
    "left-hand": "left hand",
    "right-hand": "right hand",
    "lefthand": "left hand",
    "righthand": "right hand",
}
_ENDINGS = {"n't": "not", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am", "'d": "would"}
_WITH_IS = re.compile(r"(it|that|there|here|he|she|who|what|where)'s")
_SMILEY = re.compile(r"[\U0001f600-\U0001f64f\U0001f44d\u2764]|[:;]-?\)")
_NEVER_NAMES = (
    w.GRAMMAR_WORDS | w.ACRONYMS | set(w.COLOURS) | w.words("street road light lights corner intersection ts ok asap")
)
_INITIALS = re.compile(r"[a-z]+&[a-z]+|[b-df-hj-np-tv-xz]{3,5}")
_JOINS = ("of", "and", "de", "du", "la", "et", "of the", "the", "a", "au", "in a", "/")
# These add nothing to a place, and may stand almost anywhere.
_FILLERS = w.words("""
    also still only very really already currently eventually respectively probably possibly hopefully barely
    simply basically literally definitely certainly obviously presumably apparently clearly plainly prominently
    promptly swiftly speedily gently cautiously urgently steadily briskly precisely
""")


class Token(NamedTuple):
    word: str  # what the grammar sees: lower case and spelt out, or `NAME`
    text: str  # as it was typed
    fillers: str = ""  # typed before it, and hidden from the grammar


def tokenize(text: str) -> list[Token]:
    text = unicodedata.normalize("NFKC", text.translate(_PLAIN)).strip()
    text = mended(text)
    text = re.sub(r"(?i)\b((?:^|to |at |house |door )no)(?= \d)", r"\1.", text)
    if re.match(r"1[.)]\s", text):  # a numbered list
        text = re.sub(r"(?:^|\s)\d[.)]\s", ". ", text)
    text = _SMILEY.sub("", text)
    text = re.sub(r"\n+(?=\s*[A-Z])", ". ", text)
    if re.fullmatch(r'"[^"]*"|\'[^\']*\'', text):
        text = text[1:-1]
    tokens = [token for match in _TOKEN.finditer(text) for token in _tokens(match)]
    if _capitals_mean_something(tokens):
        tokens = _with_names(tokens)
    return [token._replace(word=corrected(token.word)) for token in _without_fillers(_with_plain_names(tokens))]


def _without_fillers(tokens: list[Token]) -> list[Token]:
    result, fillers = [], ""
    for token in tokens:
        if token.word in _FILLERS:
            fillers += f"{token.text} "
        else:
            result.append(token._replace(fillers=fillers))
            fillers = ""
    return result


def _tokens(match: re.Match[str]) -> list[Token]:
    text = match[0]
    if match["quoted"]:
        return [Token(NAME, text[1:-1].strip(" .,"))]
    if unicodedata.category(text[0]) in ("Cf", "Mn"):  # invisible
        return []
    word = text.lower()
    word = _MARKS.get(word) or _SPELT_OUT.get(word) or word.removesuffix(".")
    if _WITH_IS.fullmatch(word):
        word = word.replace("'s", " is")
    for ending, meaning in _ENDINGS.items():
        if word.endswith(ending):
            word = f"{word.removesuffix(ending)} {meaning}"
    first, *others = word.split()
    return [Token(first, text), *(Token(other, "") for other in others)]


def _capitals_mean_something(tokens: list[Token]) -> bool:
    """They do not in "GO TO THE BANK" or "Go To The Bank"."""
    if any(token.text.islower() for token in tokens):
        return True
    return not any(token.word in w.GRAMMAR_WORDS and token.text != "&" for token in tokens)


def _with_plain_names(tokens: list[Token]) -> list[Token]:
    """Some names need no capitals: "marks & hall", "h&m", "cvs"."""
    result: list[Token] = []
    for token in tokens:
        if _are_partners([*result[-3:], token]):
            result[-2:] = [Token(NAME, f"{result[-2].text} & {token.text}")]
        elif _INITIALS.fullmatch(token.word) and ("&" in token.word or not is_english(corrected(token.word))):
            result.append(Token(NAME, token.text))
        else:
            result.append(token)
    return result


def _are_partners(tokens: list[Token]) -> bool:
    """As in "marks & hall", but not in "the fish & chip shop"."""
    if len(tokens) < 3 or tokens[-2].text != "&" or tokens[0].word in w.ARTICLES | {"between"}:
        return False
    return all(token.word[0].isalpha() and token.word not in _NEVER_NAMES for token in (tokens[-3], tokens[-1]))


def _with_names(tokens: list[Token]) -> list[Token]:
    result, start = [], 0
    while start < len(tokens):
        end = _end_of_name(tokens, start)
        if end > start:
            result.append(Token(NAME, " ".join(token.text for token in tokens[start:end])))
        else:
            result.append(tokens[start])
        start = max(end, start + 1)
    return result


def _end_of_name(tokens: list[Token], start: int) -> int:
    end = start
    while end < len(tokens):
        if _is_capital(tokens[end]) and not (end > start and _opens_a_clause(tokens, end)):
            end += 1
        elif end > start and (length := _join_length(tokens, start, end)):
            end += length
        else:
            break
    run = [token.word for token in tokens[start:end]]
    if all(word in _NEVER_NAMES for word in run) and not (len(run) > 1 and run[-1] in w.STREETS):
        return start
    if run[0] in w.NUMBERED and len(run) <= 2 and tokens[start + 1 : end + 1] and _is_label(tokens[start + 1]):
        return start
    if start == 0 or tokens[start - 1].word == ".":
        is_subject = end < len(tokens) and tokens[end].word in ("will", "should", "may", "might")
        return end if _starts_a_name(run) or (is_subject and run[0] != "destination") else start
    return end


def _starts_a_name(run: list[str]) -> bool:
    """Any word has a capital at the start of a sentence."""
    if corrected(run[0]) in w.GRAMMAR_WORDS:
        return False
    if len(run) > 1:
        return run[1] not in w.ACRONYMS
    return run[0].endswith("'s") or not is_english(corrected(run[0]))


def _is_capital(token: Token) -> bool:
    if token.word in (NAME, "i") or not token.text or re.match("[TUY]-[a-z]", token.text):
        return False
    return token.text[0].isupper() or bool(re.match(r"\d+-[A-Z]", token.text) and token.word[-3:] != "way")


def _is_label(token: Token) -> bool:
    return token.word[0].isdigit() or len(token.word) == 1


def _opens_a_clause(tokens: list[Token], index: int) -> bool:
    """After "Baker St." the full stop may also end the sentence."""
    return tokens[index - 1].text.endswith(".") and tokens[index].word in w.GRAMMAR_WORDS


def _join_length(tokens: list[Token], start: int, index: int) -> int:
    if tokens[index].text == "and" and _is_a_list(tokens, start, index):
        return 0
    for join in _JOINS:
        after = index + len(join.split())
        joined = " ".join(token.word for token in tokens[index:after]) == join
        if joined and after < len(tokens) and _is_capital(tokens[after]) and tokens[after].word not in w.VERBS:
            return after - index
    return 0


def _is_a_list(tokens: list[Token], start: int, index: int) -> bool:
    """Tells "Pizza Hut and Burger King" from "Marks and Spencer"."""
    capitals = [token for token in tokens[start : index + 3] if _is_capital(token)]
    is_between = start > 0 and tokens[start - 1].word == "between"
    return is_between or len(capitals) > 2 or any(token.word.endswith("'s") for token in capitals)
