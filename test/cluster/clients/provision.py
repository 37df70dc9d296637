"""Creates the objects on standard input with the Kubernetes client. The argument says how a 409 is handled, in turn for each."""

import itertools
import json
import re
import sys
import time

from kubernetes import client, config
from kubernetes.client.exceptions import ApiException


def method_of(verb, body):
    kind = re.sub(r"(?<!^)(?=[A-Z])", "_", body["kind"]).lower()
    return getattr(client.CoreV1Api(), f"{verb}_namespaced_{kind}")


def call(verb, body, **arguments):
    return method_of(verb, body)(namespace=body["metadata"]["namespace"], body=body, **arguments)


def ignore_409(body):
    try:
        call("create", body)
    except ApiException as error:
        if error.status != 409:
            raise
        print(body["metadata"]["name"], "already exists")


def patch_on_409(body):
    try:
        call("create", body)
    except ApiException as error:
        if error.status != 409:
            raise
        call("patch", body, name=body["metadata"]["name"])


def by_reason(body):
    for attempt in range(8):
        try:
            return call("create", body)
        except ApiException as error:
            if error.status != 409:
                raise
            if json.loads(error.body)["reason"] == "AlreadyExists":
                return call("patch", body, name=body["metadata"]["name"])
            time.sleep(0.05 * 2**attempt)
    sys.exit("still in conflict")


def look(body):
    """After a 409, a 422 or a 5xx the object may be there or not, so it looks before it tries again."""
    for attempt in range(8):
        try:
            return call("create", body)
        except ApiException as error:
            if error.status not in (409, 422) and error.status < 500:
                raise
        try:
            return method_of("read", body)(body["metadata"]["name"], body["metadata"]["namespace"])
        except ApiException as error:
            if error.status != 404:
                raise
        time.sleep(0.05 * 2**attempt)
    sys.exit("still refused")


config.load_kube_config()
HANDLERS = {
    "raise": lambda body: call("create", body),
    "ignore-409": ignore_409,
    "patch-on-409": patch_on_409,
    "by-reason": by_reason,
    "look": look,
}
for handling, manifest in zip(itertools.cycle(sys.argv[1].split(",")), json.load(sys.stdin)):
    HANDLERS[handling](manifest)
