"""`create COUNT` makes that many ConfigMaps. `watch MEGABYTES KUBECONFIG` watches one that a direct client keeps changing."""

import sys
import uuid

from kubernetes import client, config

config.load_kube_config()
api = client.CoreV1Api()
job, count = sys.argv[1], int(sys.argv[2])

if job == "create":
    for _ in range(count):
        api.create_namespaced_config_map("default", {"metadata": {"name": str(uuid.uuid4())}, "data": {"key": "value"}})
else:
    direct = client.CoreV1Api(config.new_client_from_config(sys.argv[3]))
    name = str(uuid.uuid4())
    direct.create_namespaced_config_map("default", {"metadata": {"name": name}, "data": {"filler": "x" * 1_000_000}})
    watches = [
        api.list_namespaced_config_map("default", field_selector=f"metadata.name={name}", watch=True, _preload_content=False)
        for _ in range(10)
    ]
    changes = [watch.stream(1 << 20) for watch in watches]
    for turn in range(count // len(watches)):
        direct.patch_namespaced_config_map(name, "default", {"data": {"turn": str(turn)}}, _preload_content=False).read()
        for stream in changes:
            while not next(stream).endswith(b"\n"):
                pass
