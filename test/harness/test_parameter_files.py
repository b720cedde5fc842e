import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import load_settings


def load(folder, text):
    (folder / "params.yaml").write_text(text)
    return load_settings(str(folder / "params.yaml"))


@given(
    st.sampled_from(["/**", "/*", "follower", "/robot/follower", "/**/harness", "/robot/**", "renamed"]),
    st.booleans(),
    st.sampled_from([{"harness.budget": 3}, {"harness": {"budget": 3}}]),
)
def test_any_section_for_our_nodes_is_read(tmp_path_factory, node, is_nested, values):
    own = {"use_sim_time": True, "qos_overrides": {"/scan": {"subscription": {"depth": 1}}}}
    tree = {node: {"ros__parameters": values | own}}
    tree = {"/fleet": tree} if is_nested else tree
    tree["joy"] = {"ros__parameters": {"device": "/dev/input/js0", "axes": {"left": {"x": 1}}}}
    assert load(tmp_path_factory.getbasetemp(), json.dumps(tree)) == load_settings("cpu", ["harness.budget=3"])


def test_sections_add_up_over_the_profile_that_they_name(tmp_path):
    text = "/**: {ros__parameters: {profile: paper, shadow: true}}\nharness: {ros__parameters: {harness.budget: 3}}"
    assert load(tmp_path, text) == load_settings("paper", ["shadow=true", "harness.budget=3"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "/**: {ros__parameters: {shadow: true}}\nfollower: {ros__parameters: {shadow: false}}",
            r"shadow is True in /\*\* and False in follower",
        ),
        ("/**: {ros__parameters: {harness.buget: 3}}", "Did you mean 'harness.budget'"),
        ("/**: {ros_parameters: {shadow: true}}", "two underscores"),
        ("/**: {ros__parameters: {}}\nshadow: true", "'shadow' in the top level is out of place"),
        ("amcl: {ros__parameters: {alpha1: 0.2}}", "no node of preact_nav"),
        ("recorder: {ros__parameters: {live: true}}", "'live' in recorder is an argument"),
    ],
)
def test_a_faulty_parameter_file_names_its_cause(text, cause, tmp_path):
    with pytest.raises(PreactError, match=cause):
        load(tmp_path, text)
