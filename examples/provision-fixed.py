"""provision.py after its fix: it tells the two kinds of 409 apart, and retries a Conflict."""

import json
import random
import sys
import time

from kubernetes import client, config
from kubernetes.client.exceptions import ApiException


def ensure_secret(api, namespace, name):
    secret = {"metadata": {"name": name}, "stringData": {"token": "placeholder"}}
    for attempt in range(8):
        try:
            return api.create_namespaced_secret(namespace, secret)
        except ApiException as error:
            if error.status != 409:
                raise
            # error.reason is "Conflict" for both kinds. Only the body tells them apart.
            if json.loads(error.body)["reason"] == "AlreadyExists":
                return api.read_namespaced_secret(name, namespace)
        time.sleep(0.05 * 2**attempt * (1 + random.random()))
    sys.exit(f"{name} still gets a Conflict")


config.load_kube_config()
ensure_secret(client.CoreV1Api(), sys.argv[1], "pull-secret")
