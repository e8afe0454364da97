"""Who may use the server, and how much they may send."""

import re
import socket
import time
from urllib.parse import urlsplit

import httpx
import pytest

from babyagi_loop import SetupError, web
from babyagi_loop.web.guard import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, load_token

pytest_plugins = "tests.page_fixtures"


@pytest.fixture
def stranger(served):
    with httpx.Client(base_url=served.url, trust_env=False) as client:
        yield client


@pytest.mark.slow
def test_without_the_token_every_path_of_the_api_answers_401(served, stranger):
    paths = served.api.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub("{.*?}", "x", path)) for path, methods in paths.items() for method in methods]
    assert len(routes) > 25
    for method, path in (*routes, ("get", "/api"), ("get", "/api/openapi.json"), ("put", "/api/none"), ("get", "/")):
        for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer é".encode()}):
            assert stranger.request(method, path, headers=headers).status_code == 401, path


def test_the_cookie_of_the_link_reads_and_cannot_change_anything(served, stranger):
    cookie = stranger.get(served.link).headers["set-cookie"]
    assert "HttpOnly" in cookie and served.token not in cookie
    assert stranger.get("/api/runs").status_code == 200
    assert stranger.post("/api/runs", json={"objective": "Go"}).status_code == 401


def test_host_and_origin_must_be_local_and_the_same(served):
    def status(**headers):
        return served.api.get("/runs", headers=headers).status_code

    assert status(origin=served.url) == status(host="localhost:9000", origin="http://localhost:9000") == 200
    assert status(host="rebound.example") == status(host="127.0.0.1.example") == 403
    assert status(origin="http://other.example") == status(origin="http://127.0.0.1:1") == status(origin="null") == 403


def test_a_large_body_is_refused_before_it_is_sent(served):
    with socket.create_connection(("127.0.0.1", urlsplit(served.url).port), timeout=30) as connection:
        headers = f"Host: localhost\r\nAuthorization: Bearer {served.token}\r\nContent-Length: {MAX_UPLOAD_BYTES + 1}"
        connection.sendall(f"POST /api/uploads?name=a HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"
    large = b" " * (MAX_BODY_BYTES + 1)
    assert served.api.post("/runs", content=large).status_code == 413
    assert served.api.post("/uploads?name=a", content=large).status_code == 201
    assert served.api.post("/uploads?name=a", content=iter([b"of no stated length"])).status_code == 411


def test_pages_have_a_strict_policy_and_a_download_is_a_sandboxed_attachment(served, stranger):
    for response in (stranger.get("/"), stranger.get(served.link), stranger.get("/none")):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
    run = served.script("open('a.html', 'w').write('<p>')")
    headers = served.api.get(f"/runs/{run}/download?path=a.html").headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"].startswith("attachment")
    assert headers["content-security-policy"].startswith("sandbox;")


def test_the_token_is_private_lasts_and_is_replaced_when_deleted(tmp_path):
    token = load_token(tmp_path)
    assert (tmp_path / "token").stat().st_mode & 0o777 == 0o600
    assert load_token(tmp_path) == token
    (tmp_path / "token").unlink()
    assert load_token(tmp_path) != token


def test_a_taken_port_is_an_error_only_if_it_was_asked_for(served, monkeypatch):
    taken = urlsplit(served.url).port
    with pytest.raises(SetupError, match=f"port {taken}"), web.serve(served.agent, taken, bytes):
        pass
    monkeypatch.setattr(web, "USUAL_PORT", taken)
    with web.serve(served.agent, None, bytes) as link:
        assert (urlsplit(link).hostname, urlsplit(link).port == taken) == ("127.0.0.1", False)


def test_the_server_stops_while_a_stream_is_open(served):
    run = served.agent.run("Wait", detach=True).run
    with web.serve(served.agent, 0, bytes) as link:
        request = served.api.build_request("GET", link.replace("/?", f"/api/runs/{run}/stream?"))
        stream, began = served.api.send(request, stream=True), time.monotonic()
    assert b"event: end" not in stream.read()
    assert time.monotonic() - began < 10
