"""Pretrained checkpoints: where they are on disk, their CTranslate2 int8 form, and the device that runs them."""

import ctypes
import json
import logging
import os
import shutil
import sysconfig
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash
from filelock import FileLock, Timeout

from p3core.errors import ModelError, UnreachableError

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from torch import Tensor

log = logging.getLogger(__name__)

GRAPH = "model.onnx"
UNUSED_DAYS = 30  # after which a converted model is removed from the cache
_CUBLAS = "libcublas.so.12"
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors"]  # data only: never a pickle


class UnconvertibleError(ModelError):
    """CTranslate2 does not have the checkpoint's architecture."""


def device() -> str:
    """ "cuda" where CTranslate2 can use a GPU, else "cpu". An empty CUDA_VISIBLE_DEVICES hides the GPU."""
    import ctranslate2

    return "cuda" if ctranslate2.get_cuda_device_count() and _has_cublas() else "cpu"


@cache
def _has_cublas() -> bool:
    """CTranslate2 opens cuBLAS 12 by name, and torch brings 13. Once NVIDIA's package is loaded, that name is found."""
    packaged = Path(sysconfig.get_path("platlib")) / "nvidia" / "cublas" / "lib" / _CUBLAS
    try:
        ctypes.CDLL(str(packaged) if packaged.exists() else _CUBLAS)
    except OSError:
        log.warning("Decoding on the CPU: the GPU needs %s. Run `pip install nvidia-cublas-cu12`.", _CUBLAS)
        return False
    return True


def torch_device() -> str:
    """Like `device`, for torch. The two differ where only one of them has its CUDA libraries."""
    import torch

    # With cuDNN's attention, training on batches of differing lengths took twice as long.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return "cuda" if torch.cuda.is_available() else "cpu"


def on_device(values: Any) -> "Tensor":
    """Numbers as a tensor on torch's device. The host does not wait for the work that is queued there."""
    import torch

    return torch.as_tensor(values).to(torch_device(), non_blocking=True)


def cores() -> int:
    """The cores that this process may use. Ray tells a task its share by OMP_NUM_THREADS."""
    if (share := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(share):
        return int(share)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checkpoint(name: str) -> Path:
    """The folder of a Hugging Face checkpoint, given by path, NAME or NAME@REVISION. It is downloaded once."""
    return _local_folder(name) or download(name)


def is_on_disk(name: str) -> bool:
    return _local_folder(name) is not None


def _local_folder(name: str) -> Path | None:
    if Path(name).is_dir():
        return Path(name).resolve()
    folder = _snapshot(name)
    return folder if folder and _is_whole(folder) else None


def download(name: str) -> Path:
    """Fetches the files that the cache lacks. One that has weights keeps its commit, so that a name stays one model."""
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    if (folder := _snapshot(name)) and any(folder.glob("*.safetensors")):
        revision = folder.name
    log.info("Downloading %s", name)
    try:
        return Path(snapshot_download(repository, revision=revision or None, allow_patterns=_FILES))
    except Exception as error:  # the hub's client raises its own errors, httpx's and OSError
        raise _download_error(name, error) from error


def configuration(name: str) -> dict[str, Any]:
    """A checkpoint's config.json, with its decoding settings."""
    folder = checkpoint(name)
    files = filter(Path.exists, (folder / file for file in ("config.json", "generation_config.json")))
    return {key: value for file in files for key, value in json.loads(file.read_bytes()).items()}


def end_tokens(name: str) -> list[int]:
    """Those with which a language model ends a text or a turn."""
    ends = configuration(name).get("eos_token_id")
    return ends if isinstance(ends, list) else [] if ends is None else [ends]


def _snapshot(name: str) -> Path | None:
    """The cache's folder for the checkpoint, which is named for its commit."""
    from huggingface_hub import try_to_load_from_cache

    repository, _, revision = name.partition("@")
    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision or None)
    except ValueError as error:
        raise _download_error(name, error) from error
    return Path(config).parent if isinstance(config, str) else None


def _is_whole(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    return all((folder / file).exists() for file in {*shards, "tokenizer.json"})


def _download_error(name: str, error: Exception) -> ModelError:
    """Only a fault of the network is an UnreachableError, since only that may pass by itself."""
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        page = f"https://huggingface.co/{name.partition('@')[0]}"
        return ModelError(
            f"model {name} is gated. Accept its terms at {page}, then run `hf auth login` or set HF_TOKEN."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError | errors.HFValidationError):
        return ModelError(
            f"model {name} is neither a folder nor a model that Hugging Face shows you. "
            "Check its spelling, and if it is private, run `hf auth login` or set HF_TOKEN."
        )
    return UnreachableError(
        f"model {name} is not on this machine and could not be downloaded ({type(error).__name__}). "
        f"Run `hf download {name}` where there is a network and copy the Hugging Face cache here, "
        "or name a local folder in p3.toml."
    )


def converted(name: str) -> Path:
    """A cached folder with the checkpoint in CTranslate2's form, and its tokenizer."""
    return cached_form(name, None, "int8", lambda target: _convert(checkpoint(name), target))


def cached_form(name: str, adapter: Path | None, form: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` makes of a checkpoint and its adapter. It is made again only when their files change."""
    weights = sorted(checkpoint(name).glob("*.safetensors"))
    if not weights:
        raise ModelError(f"model {name} has no safetensors weights, and p3 does not load pickles")
    identity = xxhash.xxh3_64(
        str([(str(file), file.stat().st_size, file.stat().st_mtime) for file in weights]).encode()
    )
    for file in sorted(adapter.glob("adapter_*")) if adapter else []:
        identity.update(file.read_bytes())
    return _cached(f"{Path(name).name}-{form}-{identity.hexdigest()}", build)


def tokenizer(source: "Path | Tokenizer", max_tokens: int) -> "Tokenizer":
    """A folder's tokenizer, or a copy of one. It cuts at `max_tokens`, does not pad, and reads "</s>" as text."""
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_str(
        (source / "tokenizer.json").read_text("utf-8") if isinstance(source, Path) else source.to_str()
    )
    loaded.enable_truncation(max_tokens)
    loaded.no_padding()
    loaded.encode_special_tokens = True
    return loaded


def onnx_session(folder: Path) -> Any:
    """Opens the graph that `p3core.inference.onnx.export` wrote there, on the CPU."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = cores(), 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # the export did that
    return onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])


def quiet_transformers() -> None:
    """Keep transformers' own bars and notices out of p3's progress display."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()


def _cached(key: str, build: Callable[[Path], None]) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "p3"
    folder, partial = home / key, home / f"{key}.partial"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / f"{key}.lock"):
        if not folder.is_dir():
            log.info("Converting %s to %s, once", *key.rsplit("-", 2)[:2])
            shutil.rmtree(partial, ignore_errors=True)
            _remove_unused(home)
            build(partial)
            partial.rename(folder)
        folder.touch()  # its time says when it was last used
    return folder


def _remove_unused(home: Path) -> None:
    """Each newly trained model is converted, so without this the cache would only grow."""
    for folder in home.glob("*/"):
        lock = FileLock(home / f"{folder.name.removesuffix('.partial')}.lock", blocking=False)
        with suppress(Timeout, OSError), lock:  # another process may be using it, or removing it
            if time.time() - folder.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                # Renamed first, so that a removal that is cut short leaves nothing that looks like a model.
                shutil.rmtree(folder.replace(Path(lock.lock_file).with_suffix(".partial")), ignore_errors=True)


def _convert(source: Path, target: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    quiet_transformers()
    try:
        TransformersConverter(str(source)).convert(str(target), quantization="int8")
    except ValueError as error:
        raise UnconvertibleError(f"CTranslate2 cannot run the model in {source}: {error}") from error
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(str(target / "tokenizer.json"))
