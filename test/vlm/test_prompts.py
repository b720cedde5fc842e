import pytest

from preact_nav_core.errors import PreactError
from preact_nav_core.reasoners.paper.reasoner import PROMPTS
from preact_nav_core.vlm.templates import Templates

FIELDS = {"destination_view": '"{{ 7 * 7 }} <b>"', "observed_experience": "[]", "subgoal": "null"}
MOVE = {"executed_action_m": "[]", "expected_future_cues": '""', "memory_notes": "", "move_notes": ""}


@pytest.mark.parametrize("saved", [b"Go to\n{{destination_view}}", b"\xef\xbb\xbfGo to\r\n{{ destination_view }}\r\n"])
def test_a_file_replaces_the_prompt_of_its_name_and_fields_stay_text(tmp_path, saved):
    (tmp_path / "establish.jinja").write_bytes(saved)
    for stray in ("establish.jinja~", "._establish.jinja", "notes.txt"):
        (tmp_path / stray).write_bytes(b"\xff")
    templates = Templates(PROMPTS, str(tmp_path), text_only=True)
    assert templates.render("establish", **FIELDS) == 'Go to\n"{{ 7 * 7 }} <b>"'
    assert templates.render("assess", **FIELDS, **MOVE) == Templates(PROMPTS).render("assess", **FIELDS, **MOVE)


def test_a_callers_own_templates_can_be_replaced_too(tmp_path):
    for folder in ("own", "user"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "extra.jinja").write_text(folder + " {{ word }}")
    assert Templates(tmp_path / "own").render("extra", word="hi") == "own hi"
    assert Templates(tmp_path / "own", str(tmp_path / "user")).render("extra", word="hi") == "user hi"


@pytest.mark.parametrize(
    ("name", "saved", "words"),
    [
        ("notes.txt", b"hi", "not a folder with templates"),
        ("reveiw.jinja", b"hi", "replaces no prompt"),
        ("review.jinja.txt", b"hi", "replaces no prompt"),
        ("review.jinja", b" \n", "empty"),
        ("review.jinja", "hi".encode("utf-16"), "UTF-8"),
        ("review.jinja", b"one\n{% if %}", "line 2"),
        ("review.jinja", b"{{ subgoal | nonsense }}", "nonsense"),
        ("review.jinja", b"{{ subgoal.objective }}", "no attribute 'objective'"),
        ("review.jinja", b"{{ destination }}", "uses destination, .* It may use: .*destination_view"),
        ("review.jinja", b'{% include "other.jinja" %}', "bad include"),
        ("review_common.jinja", b'{% include "review.jinja" %}', "includes itself"),
    ],
)
def test_a_bad_folder_or_template_is_refused_at_load(tmp_path, name, saved, words):
    (tmp_path / name).write_bytes(saved)
    with pytest.raises(PreactError, match=words):
        Templates(PROMPTS, str(tmp_path), text_only=True)


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(PreactError, match="not a folder"):
        Templates(PROMPTS, str(tmp_path / "absent"))


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("establish", "observed_experience"),
        ("review_common", "observed_experience current_action_m earlier_reviews endpoint_x_m endpoint_y_m"),
        ("revise", "observed_experience current_action_m earlier_reviews action_assessment"),
        ("assess", "executed_action_m expected_future_cues"),
    ],
)
def test_a_template_with_only_the_papers_placeholders_is_taken(tmp_path, name, own):
    names = ["destination_view", "subgoal", *own.split()]
    (tmp_path / f"{name}.jinja").write_text(" ".join(f"{{{{ {each} }}}}" for each in names))
    rendered = Templates(PROMPTS, str(tmp_path), text_only=True).render(name, **{each: each for each in names})
    assert rendered.split() == names
