// Made-up audit events, for the cases that a real server cannot be made to produce on demand.
export const EPOCH = Date.parse('2026-03-14T09:00:00Z');
export const PYTHON = 'OpenAPI-Generator/31.0.0/python';
export const KUBECTL = 'kubectl/v1.34.3 (linux/amd64) kubernetes/df11db1';
export const CONTROLLER = {
  user: 'system:serviceaccount:kube-system:job-controller',
  agent: 'kube-controller-manager/v1.34.3 (linux/amd64) kubernetes/df11db1',
};
export const COLLECTOR = { ...CONTROLLER, user: 'system:serviceaccount:kube-system:generic-garbage-collector' };

const MODIFIED = 'the object has been modified; please apply your changes to the latest version and try again';
const failure = (code, reason, message) => ({ status: 'Failure', code, reason, message });

export const quotaConflict = failure(
  409,
  'Conflict',
  `Operation cannot be fulfilled on resourcequotas "limits": ${MODIFIED}`,
);
export const staleVersion = failure(
  409,
  'Conflict',
  `Operation cannot be fulfilled on deployments.apps "x": ${MODIFIED}`,
);
export const alreadyExists = failure(409, 'AlreadyExists', 'things "x" already exists');
export const beingDeleted = failure(409, 'AlreadyExists', 'object is being deleted: things "x" already exists');
export const notFound = failure(404, 'NotFound', 'things "x" not found');
export const refusal = failure;
export const withoutMessage = ({ message: _, ...status }) => status;

const portError = (port, text) =>
  failure(422, 'Invalid', `Service "x" is invalid: spec.ports[0].nodePort: Invalid value: ${port}: ${text}`);
export const portTaken = (port) => portError(port, 'provided port is already allocated');
export const portOutOfRange = (port) =>
  portError(port, 'provided port is not in the valid range. The range of valid ports is 30000-32767');

export const service = (...nodePorts) => ({
  spec: { ports: nodePorts.map((nodePort, at) => ({ port: 80 + at, nodePort })) },
});
/** The bodies of a successful write that asks for these ports and gets them. */
export const holding = (...nodePorts) => ({ request: service(...nodePorts), response: service(...nodePorts) });

export function timestamp(milliseconds) {
  const micros = Math.round(milliseconds * 1000);
  const second = new Date(EPOCH + Math.floor(micros / 1e6) * 1000).toISOString().slice(0, 19);
  return `${second}.${String(((micros % 1e6) + 1e6) % 1e6).padStart(6, '0')}Z`;
}

let serial = 0;

/** `target` is `resource/namespace/name[/subresource]`, `at` is in milliseconds, and `answer` is a code or a Status. */
export function request(at, verb, target, answer, options = {}) {
  const { user = 'alice', agent = PYTHON, took = 4, pod, version, query = '', request, response } = options;
  const [qualified, namespace, name, subresource] = target.split('/');
  const [resource, ...group] = qualified.split('.');
  const path = [namespace && `namespaces/${namespace}`, resource, verb !== 'create' && name, subresource];
  return {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: request || response ? 'RequestResponse' : 'Metadata',
    auditID: `00000000-0000-4000-8000-${String(++serial).padStart(12, '0')}`,
    stage: 'ResponseComplete',
    requestURI: `${group.length > 0 ? `/apis/${group.join('.')}` : '/api'}/v1/${path.filter(Boolean).join('/')}${query}`,
    verb,
    user: { username: user, ...(pod && { extra: { 'authentication.kubernetes.io/pod-name': [pod] } }) },
    sourceIPs: ['192.0.2.7'],
    userAgent: agent,
    objectRef: {
      resource,
      ...(namespace && { namespace }),
      ...(name && { name }),
      ...(group.length > 0 && { apiGroup: group.join('.') }),
      apiVersion: 'v1',
      ...(version && { resourceVersion: version }),
      ...(subresource && { subresource }),
    },
    responseStatus: typeof answer === 'number' ? { metadata: {}, code: answer } : { metadata: {}, ...answer },
    ...(request && { requestObject: request }),
    ...(response && { responseObject: response }),
    requestReceivedTimestamp: timestamp(at),
    stageTimestamp: timestamp(at + took),
  };
}

/** A read by someone else, which shows that reads are logged and that the log went on. */
export const later = (at = 120_000) => request(at, 'get', 'configmaps/elsewhere/settings', 200, { user: 'bystander' });
/** The same, in a log with no reads. */
export const laterWrite = (at = 120_000) =>
  request(at, 'update', 'configmaps/elsewhere/settings', 200, { user: 'neighbour' });

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
