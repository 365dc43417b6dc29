import json
import os
import sysconfig
from fnmatch import fnmatch
from pathlib import Path

import ctranslate2
import pytest

from p3core.errors import ModelError, UnreachableError
from p3core.inference import pretrained, seq2seq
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
    monkeypatch.setattr("p3core.inference.methods.device", lambda: "cuda")
    plain, lead = (summarizer(name, Tools(None, "guide")) for name in ("plain", "lead"))
    assert (plain.at_once, lead.at_once) == (4 * plain.batch_size, lead.batch_size)


@pytest.fixture
def hub(site, tmp_path, monkeypatch):
    """A hub on loopback, and an empty cache in `tmp_path`."""
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", site.url(""))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return site


@pytest.mark.parametrize(("code", "message"), [("GatedRepo", "is gated"), ("RepoNotFound", "Check its spelling")])
def test_a_model_that_the_hub_refuses_is_no_fault_of_the_network(hub, code, message):
    hub.serve("/api/models/lab/model/revision/main", status=401, headers={"X-Error-Code": code})
    with pytest.raises(ModelError, match=message) as caught:
        pretrained.checkpoint("lab/model")
    assert hub.paths and not isinstance(caught.value, UnreachableError)


def test_a_sharded_checkpoint_stays_at_its_commit_and_comes_with_its_chat_template(hub, tmp_path, monkeypatch):
    commit, repository, asked = "a" * 40, tmp_path / "models--lab--model", []
    (folder := repository / "snapshots" / commit).mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    for name in ("config.json", "tokenizer.json", "model-1.safetensors"):
        (folder / name).touch()
    shards = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))

    def finish(name, revision, allow_patterns):
        asked.append((revision, any(fnmatch("chat_template.jinja", pattern) for pattern in allow_patterns)))
        (folder / "model-2.safetensors").touch()
        return folder

    monkeypatch.setattr("huggingface_hub.snapshot_download", finish)
    assert pretrained.checkpoint("lab/model") == pretrained.checkpoint("lab/model") == folder
    assert asked == [(commit, True)]


def test_t5_never_computes_in_float16(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"model_type": "mt5"}')
    monkeypatch.setattr(seq2seq, "converted", lambda *_: tmp_path)
    monkeypatch.setattr(seq2seq, "tokenizer", lambda *_: None)
    monkeypatch.setattr(ctranslate2, "Translator", lambda *_, compute_type, **__: compute_type)
    assert seq2seq.Seq2Seq(str(tmp_path))._model == "int8_float32"


def test_a_new_conversion_removes_those_that_have_long_been_unused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for folder in [pretrained._cached(f"{name}-1.7B-int8-0", Path.mkdir) for name in ("unused", "used")]:
        os.utime(folder, (0, 0))
    for name in ("used", "new"):
        pretrained._cached(f"{name}-1.7B-int8-0", Path.mkdir)
    assert sorted(folder.name for folder in (tmp_path / "p3").glob("*/")) == ["new-1.7B-int8-0", "used-1.7B-int8-0"]
