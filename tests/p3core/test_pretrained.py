import os
import sysconfig
from pathlib import Path

import ctranslate2
import pytest

from p3core import pretrained
from p3core.summarize import Tools, summarizer


@pytest.fixture
def packages(tmp_path, monkeypatch):
    """Where NVIDIA's package would be, on a machine that has a GPU and no cuBLAS of its own."""
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(sysconfig, "get_path", lambda _: os.fspath(tmp_path))
    monkeypatch.setattr(pretrained, "_CUBLAS", "libcublas.so.0")
    pretrained._has_cublas.cache_clear()
    yield tmp_path / "nvidia" / "cublas" / "lib"
    pretrained._has_cublas.cache_clear()


def test_a_gpu_without_cublas_is_left_alone_and_the_cure_is_named(packages, caplog):
    assert pretrained.device() == "cpu" and "nvidia-cublas-cu12" in caplog.text


def test_cublas_is_found_in_nvidias_package(packages):
    packages.mkdir(parents=True)
    (packages / "libcublas.so.0").symlink_to(Path(ctranslate2._ext.__file__))  # any shared library
    assert pretrained.device() == "cuda"


def test_on_a_gpu_only_a_method_with_a_model_takes_larger_batches(monkeypatch):
    monkeypatch.setattr("p3core.methods.device", lambda: "cuda")
    plain, lead = (summarizer(name, Tools(None, "guide")) for name in ("plain", "lead"))
    assert (plain.at_once, lead.at_once) == (4 * plain.batch_size, lead.batch_size)
