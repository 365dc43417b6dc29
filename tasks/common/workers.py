"""Where training and decoding run: in this process, or on a Ray cluster. Either way only the driver commits."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from p3core.errors import InputError, ModelError, UnreachableError
from tasks.common.settings import RunnerSettings
from tasks.common.step import as_task

R = TypeVar("R")
_cluster: ContextVar["_Cluster | None"] = ContextVar("cluster", default=None)


class _Cluster:
    def __init__(self, runner: Any, nodes: list[dict[str, float]], wants_gpu: bool) -> None:
        self._runner, self._wants_gpu = runner, wants_gpu
        self._nodes = [node for node in nodes if node.get("CPU")]
        if not self._nodes or (wants_gpu and not any(node.get("GPU") for node in self._nodes)):
            # Ray would wait for one for ever.
            raise ModelError(
                f"the Ray cluster has no worker with a {'GPU, which runner.gpu asks for' if wants_gpu else 'CPU'}"
            )

    def shares(self, is_neural: bool) -> tuple[dict[str, float], int]:
        """What a task asks for, and how many run at once: one for each GPU, else about one for each node."""
        if is_neural and self._wants_gpu:
            nodes = [node for node in self._nodes if node.get("GPU")]
            cpus = max(min(node["CPU"] // node["GPU"] for node in nodes), 1)
            return {"num_cpus": cpus, "num_gpus": 1}, int(sum(node["GPU"] for node in nodes))
        cpus = min(node["CPU"] for node in self._nodes)
        return {"num_cpus": cpus}, int(sum(node["CPU"] // cpus for node in self._nodes))

    def submit(self, function: Callable[..., Any], arguments: tuple[Any, ...], share: dict[str, float]) -> Any:
        from prefect_ray.context import remote_options

        with remote_options(max_calls=0, **share):  # by default a GPU task gets a new process, and loads its model anew
            task = as_task(_call).with_options(name=function.__name__)
            return self._runner.submit(task, {"call": _Call(function, arguments, "num_gpus" in share)})


class _Call:
    """One opaque parameter, so that Prefect does not walk through every row in it."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...], wants_gpu: bool) -> None:
        self.function, self.arguments, self.wants_gpu = function, arguments, wants_gpu


def _call(call: _Call) -> Any:
    from p3core.inference.pretrained import device

    if call.wants_gpu and device() == "cuda":  # the node may have a build of torch that cannot use it
        _require_gpu()
    return call.function(*call.arguments)


def _require_gpu() -> None:
    """CTranslate2 decodes and torch trains, and each has CUDA libraries of its own."""
    from p3core.inference.pretrained import device, torch_device

    if device() != "cuda":
        raise ModelError("runner.gpu asks for a GPU, and this machine has none that CUDA can use")
    if torch_device() != "cuda":
        raise ModelError("runner.gpu asks for a GPU, and torch cannot use this machine's. Install torch's CUDA build")


@contextmanager
def workers(settings: RunnerSettings) -> Iterator[None]:
    """Within it, `spread` and `on_gpu` use the runner of the settings. A missing GPU or cluster is an error at once."""
    if settings.kind == "threads":
        if settings.gpu:
            _require_gpu()
        yield
        return
    try:
        import ray
        from prefect_ray import RayTaskRunner
    except ImportError as error:
        raise InputError(
            'runner.kind is "ray", which needs an extra: run `pip install ".[ray]"` in p3\'s clone'
        ) from error
    try:
        ray.init(settings.address, namespace="prefect", log_to_driver=False)  # the task runner would start a cluster
    except ConnectionError as error:
        raise UnreachableError(f"no Ray cluster answers at runner.address {settings.address!r}: {error}") from error
    try:
        with RayTaskRunner() as runner:
            token = _cluster.set(_Cluster(runner, [n["Resources"] for n in ray.nodes() if n["Alive"]], settings.gpu))
            try:
                yield
            finally:
                _cluster.reset(token)
    finally:
        ray.shutdown()


def spread(function: Callable[..., R], calls: Iterable[tuple[Any, ...]], is_neural: bool = True) -> Iterator[R]:
    """The result of each call, in order. `calls` is read only a little ahead of the results."""
    if not (cluster := _cluster.get()):
        yield from (function(*arguments) for arguments in calls)
        return
    (share, at_once), pending = cluster.shares(is_neural), deque[Any]()
    for arguments in calls:
        pending.append(cluster.submit(function, arguments, share))
        if len(pending) > at_once:
            yield pending.popleft().result()
    yield from (future.result() for future in pending)


def on_gpu(function: Callable[..., R], *arguments: Any) -> R:
    """On the cluster, if there is one, and there on a GPU if the settings ask for one."""
    return next(spread(function, [arguments]))
