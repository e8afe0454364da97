import pytest

from babyagi_local import CACHE
from babyagi_loop.models.weights import resolve_weights

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def tiny_model():
    """The GGUF file of a real model that is small enough for tests."""
    return resolve_weights(TINY, cache=CACHE, notify=print, offer=None)
