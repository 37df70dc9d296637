// Builds large logs with known answers: the demo fixture amid renamed, time-shifted copies of the healthy one.
import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { toGkeEntry } from '../test/cluster/gke.js';
import { aksBlobLine, eksEvent } from '../test/support/exports.js';

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const parseLines = (bytes) =>
  String(bytes)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const isRefused = ({ responseStatus }) => responseStatus.code === 409 || responseStatus.code === 422;

const isStoryNamespace = (name) => name && !/^(kube-|default$)/.test(name);
const storyOf = (name) => fixture(name).filter(({ objectRef }) => isStoryNamespace(objectRef?.namespace));

function fixture(name) {
  const packed = fromRoot(`fixtures/${name}/audit.jsonl.gz`);
  return parseLines(existsSync(packed) ? gunzipSync(readFileSync(packed)) : readFileSync(packed.slice(0, -3)));
}

export const DEMO = fromRoot('fixtures/demo/audit.jsonl');
const demo = parseLines(readFileSync(DEMO));
const healthy = fixture('healthy');
export const DEMO_FINDINGS = JSON.parse(readFileSync(fromRoot('fixtures/demo/expected.json'), 'utf8')).findings.map(
  ({ rule, object }) => `${rule} ${object}`,
);

const CHURNED_SERVICES = 10;
const OPERATORS = 4;
const PASSES = 13;

const endOf = ({ stageTimestamp }) => Date.parse(stageTimestamp);
const spanOf = (events) => [Math.min, Math.max].map((pick) => pick(...events.map(endOf)));
const withID = (event, serial) => ({
  ...event,
  auditID: event.auditID.replace(/....$/, String(serial).padStart(4, 'z')),
});
const SECONDS = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g;
const later = (second, milliseconds) => new Date(Date.parse(`${second}Z`) + milliseconds).toISOString().slice(0, 19);

/** A story's own requests, moved to this many seconds after the healthy fixture's start. */
function moved(events, seconds) {
  const shift = Math.ceil((spanOf(healthy)[0] - spanOf(events)[0]) / 1000 + seconds) * 1000;
  return JSON.parse(JSON.stringify(events).replace(SECONDS, (second) => later(second, shift)));
}

/** The healthy fixture's first Service with a node port, made and deleted again under other names and ports. */
function churn() {
  const create = healthy.find(
    ({ verb, responseObject }) => verb === 'create' && responseObject?.spec?.ports?.[0]?.nodePort,
  );
  const { name, namespace } = create.objectRef;
  const remove = healthy.find(
    ({ verb, objectRef }) =>
      verb === 'delete' &&
      objectRef.resource === 'services' &&
      objectRef.name === name &&
      objectRef.namespace === namespace,
  );
  return Array.from({ length: CHURNED_SERVICES }, (_, n) =>
    [create, remove].map((event) => {
      const renamed = JSON.stringify(event)
        .replaceAll(name, `${name}-${n}`)
        .replace(/(?<="nodePort":)\d+/g, 32_000 + n);
      return { ...JSON.parse(renamed), auditID: event.auditID.replace(/..$/, String(n).padStart(2, 'z')) };
    }),
  ).flat();
}

/** Operators that start every pass with a create, ignore its AlreadyExists, and go on. */
function operators() {
  const story = storyOf('retry-hits-own-object-lookalike').filter(
    ({ objectRef }) => objectRef.namespace === 'crawlers',
  );
  const refused = story.findIndex(isRefused);
  const passes = Array.from({ length: PASSES }, (_, n) => moved(story.slice(refused, refused + 2), 2 * n + 2));
  const events = JSON.stringify([...moved(story.slice(0, refused), 0), ...passes.flat()]);
  return Array.from({ length: OPERATORS }, (_, n) => JSON.parse(events.replaceAll('crawler', `crawler${n}`)))
    .flat()
    .map(withID);
}

/** Objects that several clients write at once, and rightly. Only their bodies can show that. */
const busyObjects = () =>
  ['write-fight', 'lost-update', 'write-to-terminating', 'duplicate-create'].flatMap((rule) =>
    moved(storyOf(`${rule}-lookalike`), 0),
  );

/** In a typical log about 1 record in 200 is a refusal. In a storm, 1 in 5: mostly the apiserver's, on quotas. */
function background(mix) {
  const quiet = [...healthy.filter((event) => !isRefused(event)), ...churn()];
  const refusals = healthy.filter(isRefused);
  const step = Math.ceil(refusals.length / (quiet.length / 199));
  const few = refusals.filter((_, at) => at % step === 0);
  const onQuota = refusals.filter(({ objectRef }) => objectRef.resource === 'resourcequotas');
  const more = Array.from({ length: quiet.length / 3.7 - refusals.length }, (_, n) =>
    withID(onQuota[n % onQuota.length], n),
  );
  const added = {
    typical: () => few,
    storm: () => [...refusals, ...more, ...operators()],
    busy: () => [...few, ...busyObjects()],
  };
  return [...quiet, ...added[mix]()].sort((a, b) => a.stageTimestamp.localeCompare(b.stageTimestamp));
}

const indented = (value, width, margin) => JSON.stringify(value, undefined, width).replace(/^/gm, ' '.repeat(margin));

const LAYOUTS = {
  native: { write: (event) => JSON.stringify(event) },
  gke: { write: (event) => JSON.stringify(toGkeEntry(event)) },
  gcloud: { write: (event) => indented(toGkeEntry(event), 2, 2), open: '[\n', between: ',\n', close: '\n]\n' },
  eks: {
    write: (event) => indented(eksEvent(event), 4, 8),
    open: '{\n    "events": [\n',
    between: ',\n',
    close: '\n    ]\n}\n',
  },
  aks: { write: aksBlobLine },
};

/** The copies follow each other without a pause, before the demo for a negative number and else after it. */
function copier(events, template) {
  const namespaces = new Set(events.map(({ objectRef }) => objectRef?.namespace).filter(isStoryNamespace));
  const variable = new RegExp(
    String.raw`\b([\da-f]{8})(?=-[\da-f]{4}-)|(${SECONDS.source})|(?<=["/])(${[...namespaces].join('|')})(?=[\\"/?])`,
    'g',
  );
  const [[start, end], [demoStart, demoEnd]] = [events, demo].map(spanOf);
  const period = Math.ceil((end - start) / 1000);
  // Every copy has the same length, so one buffer is overwritten in the places where they differ.
  const ofUsers = [...new Set(events.map(({ user }) => JSON.stringify(user)))].join();
  const places = [];
  let grown = 0;
  const text = Buffer.from(template)
    .toString('latin1')
    .replace(variable, (found, id, second, namespace, at) => {
      if (id && ofUsers.includes(id)) return found;
      places.push({ at: at + grown + (namespace ? found.length + 1 : 0), id, second });
      grown += namespace ? '-0000'.length : 0;
      return namespace ? `${found}-0000` : found;
    });
  const bytes = Buffer.from(text, 'latin1');
  return (n) => {
    const shift = 1000 * (Math.ceil(((n < 0 ? demoStart : demoEnd) - start) / 1000) + (n < 0 ? n : n - 1) * period);
    const seconds = new Map();
    const shifted = (second) =>
      seconds.get(second) ?? seconds.set(second, Buffer.from(later(second, shift))).get(second);
    const serial = Buffer.from((n >>> 0).toString(16).padStart(8, '0'));
    const suffix = serial.subarray(4);
    for (const { at, id, second } of places) bytes.set(id ? serial : second ? shifted(second) : suffix, at);
    return bytes;
  };
}

// The logs embed the demo, so a new recording of it needs new ones.
const CACHE = fromRoot(`.cache/bench/${createHash('sha256').update(readFileSync(DEMO)).digest('hex').slice(0, 8)}`);

/** Makes a file once, and keeps it for later runs. */
export function cached(name, write) {
  const path = `${CACHE}/${name}`;
  if (!existsSync(path)) {
    console.error(`building ${name}`);
    mkdirSync(CACHE, { recursive: true });
    write(`${path}.part`);
    renameSync(`${path}.part`, path);
  }
  return path;
}

export function writeParts(path, parts) {
  const descriptor = openSync(path, 'w');
  for (const part of parts) writeFileSync(descriptor, part);
  closeSync(descriptor);
}

export function bigLog(layout, mix, megabytes) {
  const { write, open = '', between = '\n', close = '\n' } = LAYOUTS[layout];
  const events = background(mix);
  const template = events.map((event) => write(event)).join(between);
  const half = Math.ceil((megabytes * 1e6) / template.length / 2);
  const copy = copier(events, template);
  function* parts() {
    yield open;
    for (let n = -half; n <= half; n++) {
      yield n === 0 ? demo.map((event) => write(event)).join(between) : copy(n);
      yield n < half ? between : close;
    }
  }
  return {
    path: cached(`${layout}-${mix}-${megabytes}.json`, (path) => writeParts(path, parts())),
    records: demo.length + 2 * half * events.length,
    refusedWrites: demo.filter(isRefused).length + 2 * half * events.filter(isRefused).length,
  };
}
