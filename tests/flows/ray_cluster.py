"""A Ray cluster on loopback, which answers each line of its input with JSON. test_ray.py sets its environment."""

import json
import sys

import ray
from ray._private.state import state
from ray.cluster_utils import Cluster
from ray.core.generated.gcs_pb2 import TaskEvents

LOCAL = {"node_ip_address": "127.0.0.1", "include_dashboard": False}


def tasks():
    """Each task's name, and whether its node declares a GPU."""
    has_gpu = {node["NodeID"]: "GPU" in node["Resources"] for node in ray.nodes()}
    events = map(TaskEvents.FromString, state._connect_and_get_accessor().get_task_events())
    return [(e.task_info.name, has_gpu[e.state_updates.node_id.hex()]) for e in events if e.state_updates.node_id]


if __name__ == "__main__":
    cluster, workers = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, **LOCAL}), []
    ray.init(cluster.address, log_to_driver=False)
    commands = {
        "address": lambda: cluster.address,
        "add": lambda: workers.append(cluster.add_node(**LOCAL)),
        "add with a GPU": lambda: workers.append(cluster.add_node(num_gpus=1, **LOCAL)),
        "kill the first": lambda: cluster.remove_node(workers[0], allow_graceful=False),
        "tasks": tasks,
    }
    for line in sys.stdin:
        print("answer", json.dumps(commands[line.strip()]()), flush=True)
    ray.shutdown()
    cluster.shutdown()
