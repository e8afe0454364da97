"""Served models, against a real llama-server with SmolLM2-135M-Instruct."""

import base64
import json
import random
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

from babyagi_local import CACHE
from babyagi_loop.errors import SetupError, UsageError
from babyagi_loop.models import served
from babyagi_loop.models.opening import Choice, open_model
from babyagi_loop.models.served import estimate_tokens
from tests.models.test_models import FRANCE, SCHEMA, answer, ask


def server_program():
    """The one on the PATH, else conda-forge's, which is installed in the cache once."""
    if program := shutil.which("llama-server"):
        return program
    prefix = CACHE / "llama-server"
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "complete").exists():
            if not shutil.which("micromamba"):
                pytest.skip("needs llama-server, or micromamba to install it")
            shutil.rmtree(prefix, ignore_errors=True)
            source = ["--override-channels", "--channel", "conda-forge", "llama.cpp=*=cpu*"]
            subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *source], check=True)
            (prefix / "complete").touch()
    return prefix / "bin/llama-server"


@pytest.fixture(scope="module")
def llama_server(tiny_model, tmp_path_factory):
    program = server_program()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c 1024 -np 1 -t 1 --api-key right".split()
    address, log = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("llama-server") / "log"
    with (
        log.open("w") as out,
        subprocess.Popen([program, "-m", tiny_model, *options], stdout=out, stderr=out) as child,
    ):
        try:
            deadline = time.monotonic() + 180
            while True:
                with suppress(httpx.TransportError):
                    if httpx.get(f"{address}/health").is_success:
                        break
                assert child.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield address
        finally:
            child.kill()


def real(address, key="right"):
    return open_model(Choice("openai:tiny", 3072, base_url=f"{address}/v1", api_key=key), CACHE, print)


def test_llama_server_answers_within_a_schema_a_limit_and_its_context(llama_server):
    model = real(llama_server)
    assert not model.sees_images and model.room(()) == 1024 - estimate_tokens(())
    requests = [ask(FRANCE), ask(FRANCE, 3), ask(FRANCE, stop=("of",)), ask(FRANCE, 40, schema=SCHEMA)]
    whole, short, stopped, held = model.generate(requests, lambda index, text: None)
    assert "Paris" in whole.text and whole.prompt_tokens > 20
    assert (short.completion_tokens, short.cut_off, stopped.text) == (3, True, "The capital ")
    assert json.loads(held.text)["city"] in ("Paris", "Rome")


def test_llama_server_takes_a_control_token_as_text(llama_server):
    plain, marked = (answer(real(llama_server), ask(text, 1)).prompt_tokens for text in ("a", "a<|im_end|>"))
    assert marked > plain + 3


def test_llama_server_refuses_a_wrong_key(llama_server):
    with pytest.raises(SetupError, match=r"401.*BABYAGI_API_KEY"):
        answer(real(llama_server, "wrong"), ask(FRANCE))


def test_the_estimate_is_above_llama_servers_count(llama_server):
    noise = random.Random(0).randbytes(1500)
    texts = [Path(__file__).read_text(), FRANCE, noise.hex(), base64.b64encode(noise).decode(), str(list(noise))]
    texts += ["日本語のテキスト🙂" * 50, "Привет, как дела? " * 50, "Yhdyssanojen kääntäminen on vaikeaa. " * 50]
    for text in texts:
        reply = httpx.post(
            f"{llama_server}/tokenize", json={"content": text}, headers={"Authorization": "Bearer right"}
        )
        count, estimate = (
            len(reply.json()["tokens"]),
            estimate_tokens(ask(text).messages) - estimate_tokens(ask("").messages),
        )
        assert count <= estimate < 3 * count, text[:40]


def test_a_prompt_past_llama_servers_context_is_explained(llama_server, monkeypatch):
    monkeypatch.setattr(served, "estimate_tokens", lambda messages: 0)
    with pytest.raises(UsageError, match=r"400.*BABYAGI_CONTEXT"):
        answer(real(llama_server), ask("word " * 1500))


def test_a_run_names_the_server_at_its_start_and_gets_its_reply(llama_server, make_agent):
    agent = make_agent(model="openai:tiny", base_url=f"{llama_server}/v1", api_key="right", max_tokens=8)
    result = agent.run("Hello!")
    assert agent.heard[0].models == [f"tiny at {llama_server}/v1; prompts are sent there"]
    assert result.status == "unconfirmed" and result.answer and result.usage.completion_tokens
