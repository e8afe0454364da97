"""Tests whether llama.cpp runs on this CPU, in a child process, since the test may crash."""

import hashlib
import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

from ..errors import SetupError
from ..system.processes import run_helper
from .hardware import instruction_set

# Loading the library is not enough: the newest instructions are in the kernels for quantised matrices.
_MULTIPLY = """
import ctypes as c, llama_cpp
from llama_cpp._ggml import libggml

class Arena(c.Structure):
    _fields_ = [("size", c.c_size_t), ("buffer", c.c_void_p), ("no_alloc", c.c_bool)]

def ggml(name, *arguments, returns=c.c_void_p):
    function = getattr(libggml, "ggml_" + name)
    function.restype = returns
    result = function(*arguments)
    return c.c_void_p(result) if returns is c.c_void_p else result

llama_cpp.llama_backend_init()
arena, size, zero = ggml("init", Arena(16 << 20, None, False)), c.c_int64(256), c.c_int64(0)
ones = ggml("set_f32", ggml("new_tensor_2d", arena, 0, size, size), c.c_float(1))
for kind in (llama_cpp.GGML_TYPE_F16, llama_cpp.GGML_TYPE_Q8_0, llama_cpp.GGML_TYPE_Q4_K):
    weights = ggml("new_tensor_2d", arena, kind, size, size)
    ggml("quantize_chunk", kind, ggml("get_data", ones), ggml("get_data", weights), zero, size, size, None)
    product, graph = ggml("mul_mat", arena, weights, ones), ggml("new_graph", arena)
    ggml("build_forward_expand", graph, product)
    ggml("graph_compute_with_ctx", arena, graph, 1)
    if not 250 < (total := ggml("get_f32_1d", product, 0, returns=c.c_float)) < 262:
        raise SystemExit(f"256 ones added up to {total}")
"""


def check_build(cache: Path) -> None:
    """Raise SetupError unless llama.cpp computes here. A pass is remembered for this build and this CPU."""
    spec = find_spec("llama_cpp")
    if spec is None or spec.origin is None:
        raise SetupError(f"llama-cpp-python is not installed. Install it with: {_rebuild_command()}")
    library = Path(os.environ.get("LLAMA_CPP_LIB_PATH") or Path(spec.origin).with_name("lib"))
    built = library.stat().st_mtime_ns if library.exists() else None
    stamp = cache / "probes" / hashlib.sha256(f"{library} {built} {instruction_set()}".encode()).hexdigest()[:16]
    if stamp.exists():
        return
    child = run_helper("-c", _MULTIPLY)
    if child.returncode == -signal.SIGILL:
        raise SetupError(
            "llama.cpp died of an illegal instruction: it was built for another CPU. "
            f"Rebuild it for this one with: {_rebuild_command()}"
        )
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
        raise SetupError(f"llama.cpp does not work here ({cause}). Rebuild it with: {_rebuild_command()}")
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.touch()


def _rebuild_command() -> str:
    from importlib.metadata import distributions
    from shlex import join

    if checkout := os.environ.get("BABYAGI_CHECKOUT"):
        launcher = "./babyagi_local.py" if Path(checkout) == Path.cwd() else f"{checkout}/babyagi_local.py"
        return join([launcher, "--rebuild"])
    version = next((f"=={found.version}" for found in distributions(name="llama-cpp-python")), "")
    options = ["--force-reinstall", "--no-deps", "--no-cache-dir", "--no-binary", "llama-cpp-python"]
    return join([sys.executable, "-m", "pip", "install", *options, f"llama-cpp-python{version}"])
