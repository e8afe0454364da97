"""The quick tier, and what is kept between test runs."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.command_line import CHECKOUT
from tests.kept import KeptVectors, kept_folder


@pytest.mark.slow
def test_the_quick_tier_has_tests_for_every_package():
    command = [sys.executable, "-m", "pytest", "--quick", "--collect-only", "-q", "-p", "no:cacheprovider"]
    listing = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert listing.returncode == 0, listing.stdout + listing.stderr
    tested = {line.split("/")[1] for line in listing.stdout.splitlines() if line.startswith("tests/")}
    packages = {file.parent.name for file in CHECKOUT.glob("src/babyagi_loop/*/__init__.py")}
    assert "files" in packages and packages - tested == set()
    assert "[docker]" not in listing.stdout and "[postgres]" not in listing.stdout


def test_a_folder_is_made_once_by_racing_workers_and_again_when_its_input_changes(tmp_path):
    source, made = tmp_path / "source", []

    def make(folder):
        made.append(folder)
        time.sleep(0.05)
        (folder / "copy").write_text(source.read_text())

    def read(_=None):
        return (kept_folder([source], make, tmp_path / "kept") / "copy").read_text()

    source.write_text("one")
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(read, range(3))) == ["one"] * 3 and len(made) == 1
    os.utime(made[0].parent, (0, 0))
    source.write_text("other")
    assert read() == "other" and not made[0].exists()


def test_a_folder_that_was_left_half_made_is_made_anew(tmp_path):
    with pytest.raises(ZeroDivisionError):
        kept_folder([], lambda folder: (folder / "half").touch() or 1 / 0, tmp_path)
    assert os.listdir(kept_folder([], lambda folder: (folder / "whole").touch(), tmp_path)) == ["whole"]


def test_a_text_is_embedded_once(tmp_path):
    asked = []

    class Lengths:
        name = "lengths"

        def embed(self, texts):
            asked.extend(texts)
            return [[len(text), 0.5] for text in texts]

    assert KeptVectors(Lengths(), tmp_path).embed(["a", "caf\udce9", "a"]) == [[1, 0.5], [4, 0.5], [1, 0.5]]
    assert KeptVectors(Lengths(), tmp_path).embed(["ab", "a"]) == [[2, 0.5], [1, 0.5]]
    assert asked == ["a", "caf\udce9", "ab"]
