"""Makes sure that a Secret exists. It has the fault that docs/walkthrough.md tracks down."""

import sys

from kubernetes import client, config
from kubernetes.client.exceptions import ApiException


def ensure_secret(api, namespace, name):
    secret = {"metadata": {"name": name}, "stringData": {"token": "placeholder"}}
    try:
        return api.create_namespaced_secret(namespace, secret)
    except ApiException as error:
        if error.status != 409:
            raise
    # The fault: a 409 can also be a Conflict on a quota, and then nothing was written.
    print(f"{name} is there already", flush=True)
    return api.read_namespaced_secret(name, namespace)


config.load_kube_config()
ensure_secret(client.CoreV1Api(), sys.argv[1], "pull-secret")
