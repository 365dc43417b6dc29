"""Where training and generation run: in the stage's own thread, or as Prefect tasks on a Ray cluster.

Ray decides which worker takes a task, and when. The results come back to the stage, so only the driver commits.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeVar

from p3core.errors import InputError, ModelError, UnreachableError
from p3core.inference import pretrained
from p3core.sequences import in_batches
from tasks.common.prefect_task import as_task
from tasks.common.settings import RunnerSettings

R = TypeVar("R")
MAX_QUEUED = 256  # tasks that a stage gives to Ray at a time


class _Cluster(NamedTuple):
    runner: Any  # prefect-ray's task runner
    ordinary: dict[str, float]  # the resources that a task asks Ray for
    neural: dict[str, float]  # the same, for a task that runs a neural model


_cluster: ContextVar[_Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def workers(settings: RunnerSettings) -> Iterator[None]:
    """Inside it, `spread` and `on_gpu` use the runner of the settings. A missing GPU or cluster is an error at once."""
    if settings.kind == "threads":
        if settings.gpu:
            _require_gpu()
        yield
        return
    try:
        import ray
        from prefect_ray import RayTaskRunner
    except ImportError as error:
        raise InputError('runner.kind "ray" needs an extra: run `pip install ".[ray]"` in p3\'s clone') from error
    try:
        ray.init(settings.address, namespace="prefect", log_to_driver=False)  # the task runner would start a cluster
    except ConnectionError as error:
        raise UnreachableError(f"no Ray cluster answers at runner.address {settings.address!r}: {error}") from error
    with ExitStack() as stack:
        stack.callback(ray.shutdown)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cluster = _Cluster(stack.enter_context(RayTaskRunner()), _share(nodes, False), _share(nodes, settings.gpu))
        stack.callback(_cluster.reset, _cluster.set(cluster))
        yield


def is_on_cluster() -> bool:
    return _cluster.get() is not None


def spread(
    function: Callable[..., R], calls: Iterable[tuple[Any, ...]], is_neural: bool = True
) -> Generator[R, None, None]:
    """The result of each call, in order. Closing the generator cancels the calls that are left."""
    if not (cluster := _cluster.get()):
        yield from (function(*arguments) for arguments in calls)
        return
    import ray
    from prefect_ray.context import remote_options

    task, share = as_task(_call, function.__name__), cluster.neural if is_neural else cluster.ordinary
    for some in in_batches(calls, MAX_QUEUED):
        # In a partial, the arguments are hidden from Prefect, which would otherwise search every row for futures.
        parameters = ({"call": partial(function, *arguments), "wants_gpu": "num_gpus" in share} for arguments in some)
        with remote_options(max_calls=0, **share):  # by default each GPU task gets a new process, and reloads its model
            futures = [cluster.runner.submit(task, each) for each in parameters]
        try:
            yield from (future.result() for future in futures)
        except BaseException:
            for future in futures:
                ray.cancel(future.wrapped_future)
            raise


def on_gpu(function: Callable[..., R], *arguments: Any) -> R:
    """Call it on the cluster if there is one, and there on a GPU if the settings ask for one."""
    (result,) = spread(function, [arguments])
    return result


def _share(nodes: list[dict[str, float]], with_gpu: bool) -> dict[str, float]:
    """A GPU with its share of a node's cores, or else all the cores of the smallest node."""
    able = [node for node in nodes if node.get("CPU") and (node.get("GPU") or not with_gpu)]
    if not able:  # Ray would wait for one forever
        needed = "GPU, which runner.gpu asks for" if with_gpu else "CPU"
        raise ModelError(f"the Ray cluster has no worker with a {needed}")
    if with_gpu:
        return {"num_cpus": max(min(node["CPU"] // node["GPU"] for node in able), 1), "num_gpus": 1}
    return {"num_cpus": min(node["CPU"] for node in able)}


def _call(call: Callable[[], R], wants_gpu: bool) -> R:
    if wants_gpu and pretrained.device() == "cuda":  # the node may have a build of torch that cannot use it
        _require_gpu()
    return call()


def _require_gpu() -> None:
    """CTranslate2 generates and torch trains, and each has CUDA libraries of its own."""
    if pretrained.device() != "cuda":
        raise ModelError("runner.gpu asks for a GPU, and this machine has none that CUDA can use")
    if pretrained.torch_device() != "cuda":
        raise ModelError("runner.gpu asks for a GPU, and torch cannot use this machine's. Install torch's CUDA build")
