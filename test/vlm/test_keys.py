"""Who is sent a key. Other computers are only ever named here, never reached."""

import pytest
from loopback import answering

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.keys import may_send_key, may_use_proxy
from preact_nav_core.web import Server


@pytest.mark.parametrize(
    ("url", "named", "allowed"),
    [
        ("https://gpu.example/v1", "", True),
        ("http://LOCALHOST:8000/v1", "", True),
        ("http://127.0.0.2:8000/v1", "", True),
        ("http://[::1]:8000/v1", "", True),
        ("http://0.0.0.0:8000/v1", "", True),
        ("http://192.0.2.7:8000/v1", "", False),
        ("http://localhost.example/v1", "", False),
        ("http://127.0.0.1.example/v1", "", False),
        ("http://GPU.example:8000/v1", "gpu.example:8000", True),
        ("http://gpu.example/v1", "gpu.example:80", True),
        ("http://[2001:db8::1]:8000/v1", "[2001:db8::1]:8000", True),
        ("http://gpu.example:8001/v1", "gpu.example:8000", False),
        ("http://other.example:8000/v1", "gpu.example:8000", False),
    ],
)
def test_plain_http_to_another_computer_needs_that_server_named(url, named, allowed):
    settings = Settings().changed({"reasoner.url": url, "reasoner.send_key_to": named})
    assert may_send_key(settings.reasoner) is allowed


def test_no_proxy_reads_a_key():
    assert not may_use_proxy("http://gpu.example/v1", sends_key=True)
    assert not may_use_proxy("http://127.0.0.2/v1", sends_key=False)
    assert may_use_proxy("http://gpu.example/v1", sends_key=False)
    assert may_use_proxy("https://gpu.example/v1", sends_key=True)


def test_a_key_put_in_the_setting_is_refused_and_not_shown():
    with pytest.raises(PreactError, match="host and port") as caught:
        Settings().changed({"reasoner.send_key_to": "sk-made-up"})
    assert "sk-made-up" not in str(caught.value)


def test_a_models_server_is_not_sent_the_default_password_of_netrc(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password made-up\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with answering(lambda request, _: (200, request.headers.get("Authorization"))) as url:
        assert Server("policy", url, 60).request("GET", "/") == b"null"
