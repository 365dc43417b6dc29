"""A notebook's folder may have a `tasks`, `flows` or `warehouse` of its own, which would hide p3's."""

import importlib.util
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

_FILES = {name: Path(__file__).resolve().parents[1] / name / "__init__.py" for name in ("flows", "tasks", "warehouse")}
_put_aside: dict[str, ModuleType] = {}  # p3's modules, while the user's have their names
_lock = threading.RLock()


@contextmanager
def own_packages() -> Iterator[None]:
    """Inside it those names mean p3's packages, and afterwards the user's again. Without a clash it does nothing."""
    with _lock:
        if clashing := [name for name in _FILES if not _means_ours(name)]:
            theirs = _take_out(clashing)
            sys.modules.update({name: module for name, module in _put_aside.items() if _is_in(name, clashing)})
            try:
                for name in set(clashing) - sys.modules.keys():
                    _load(name)
                yield
            finally:
                _put_aside.update(_take_out(clashing))
                sys.modules.update(theirs)
            return
    yield


def _means_ours(name: str) -> bool:
    if name in sys.modules:
        file = getattr(sys.modules[name], "__file__", None)
    else:
        file = (spec := importlib.util.find_spec(name)) and spec.origin
    return bool(file) and Path(str(file)).resolve() == _FILES[name]


def _is_in(module: str, packages: list[str]) -> bool:
    return module.partition(".")[0] in packages


def _take_out(packages: list[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _is_in(name, packages)}


def _load(name: str) -> None:
    spec = importlib.util.spec_from_file_location(name, _FILES[name])
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
