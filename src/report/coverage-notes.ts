import { groupBy, groupsOf } from '../audit/collections.js';
import { compareText, isRefusedWrite } from '../audit/event.js';
import { isRoutineTarget } from '../audit/routine.js';
import type { Logged, SourceFile } from '../audit/survey.js';
import type { Coverage as Covered } from '../coverage/log-coverage.js';
import { recordsLeftOut } from '../excerpt/query-results.js';
import { SILENCE_NEEDED } from '../findings/confidence.js';
import type { Examination } from '../findings/examination.js';
import { count, listed } from '../text/counts.js';
import { describeDuration, toTimestamp } from '../text/time.js';
import { type Platform, readsAdvice } from './export-advice.js';
import { describeSkipped, gapOf } from './gaps.js';
import type { Coverage, CoverageNote, SourceSummary } from './types.js';

const MOST_GAPS = 100;
const NO_BODIES_WANTED = ['secrets', 'leases', 'events'];
const BODIES_POLICY = `# Put these first. Add to the first rule whatever else holds credentials.
- level: Metadata
  resources:
    - { group: "", resources: [secrets, serviceaccounts/token, events] }
    - { group: authentication.k8s.io }
    - { group: coordination.k8s.io }
- level: RequestResponse
  verbs: [create, update, patch, delete, deletecollection]
`;

const RECORDED: CoverageNote = {
  id: 'recording',
  blind: false,
  text: 'This is a recording of one command. It has every request that went through the proxy, and none of any other client, so it cannot show who else wrote an object or holds a port. The bodies of Secrets, and requests in protobuf, are not compared.',
};

function summarise(
  { name, layers, dialects, records, skipped }: SourceFile,
  spans: { earliest: number; latest: number }[],
  leftOut: number,
): SourceSummary {
  const start = Math.min(...spans.map(({ earliest }) => earliest));
  const end = Math.max(...spans.map(({ latest }) => latest));
  const format = [...layers, ...dialects].join(', ');
  return {
    file: name,
    format,
    records: records + leftOut,
    skipped,
    ...(start <= end && { start: toTimestamp(start), end: toTimestamp(end) }),
  };
}

function notesOf(coverage: Omit<Coverage, 'notes'>, covered: Covered, platform: Platform): CoverageNote[] {
  const extents = [...covered.extents];
  if (extents.every(([, { recording }]) => recording)) return [RECORDED];
  const { files, gaps } = covered.survey;
  const dialects = new Set(files.flatMap((file) => file.dialects));
  const gke = dialects.has('GKE');
  const onlyGke = gke && dialects.size === 1;
  const unread = gaps.filter(({ kind }) => kind === 'unread');
  const skipped = coverage.sources.reduce((sum, source) => sum + source.skipped, 0);
  const unreadClusters = extents.flatMap(([cluster, { reads }]) =>
    reads || extents.length === 1 ? [] : [cluster ?? 'the unnamed cluster'],
  );
  const span = Math.max(...extents.map(([, { earliest, latest }]) => latest - earliest));
  const changed = extents
    .flatMap(([, { logged }]) => logged ?? [])
    .filter(
      ({ resource, verb, successes }) =>
        successes && (verb === 'update' || verb === 'patch') && !NO_BODIES_WANTED.includes(resource),
    );
  // A query's result has a row for each mix of bodies.
  const kinds = groupsOf(changed, ({ cluster, resource, verb }) => `${cluster} ${resource} ${verb}`);
  const resourcesWhere = (holds: (same: Logged[]) => boolean) =>
    [...new Set(kinds.filter(holds).map(([{ resource }]) => resource))].sort();
  const bare = resourcesWhere((same) => !same.some(({ responses }) => responses));
  const partly = resourcesWhere((same) => same.some((one) => one.bare) && !bare.includes(same[0]?.resource ?? ''));
  const lacking = [
    bare.length > 0 && `Updates and patches of ${listed(bare, 5)} are logged without their responses`,
    partly.length > 0 &&
      `${bare.length > 0 ? 'so are some' : 'Some updates and patches'} of ${listed(partly, 5)}${bare.length > 0 ? '' : ' are logged without their responses'}, as when a policy has bodies for only some namespaces or users`,
  ].filter(Boolean);
  const bareServices = extents.some(([, { logged }]) =>
    logged?.some((one) => one.bare && one.resource === 'services' && one.verb === 'create'),
  );
  const notes: (CoverageNote | false)[] = [
    !coverage.reads && {
      id: 'no-reads',
      blind: true,
      text:
        `No reads are logged${unreadClusters.length > 0 ? ` for ${listed(unreadClusters)}` : ''}. A client that read an object back looks the same as one ` +
        'that gave up, and nothing shows who else asked for a lost object. ' +
        readsAdvice(platform),
    },
    coverage.bodies === false && {
      id: 'no-bodies',
      blind: true,
      text:
        "Service bodies are not logged, so a port's holder cannot be named, and a port that was not released cannot be " +
        'told from a collision. Log writes to services at level RequestResponse.',
    },
    coverage.bodies === true &&
      bareServices && {
        id: 'no-bodies',
        blind: false,
        text: 'Some Services were created with no response logged, so the holder of a port may go unnamed. Log writes to services at level RequestResponse in every namespace.',
      },
    lacking.length > 0 && {
      id: 'no-object-bodies',
      blind: !changed.some(({ responses }) => responses) && bare.some((resource) => resource !== 'configmaps'),
      text:
        `${lacking.join(', and ')}, so two clients that undo each other, ` +
        `a lost update, a write to a terminating object and a duplicate create cannot be seen on them. ${
          platform === 'other'
            ? 'These lines of an audit policy would log them.'
            : `${platform} sets its audit policy itself.`
        }`,
      ...(platform === 'other' && { policy: BODIES_POLICY }),
    },
    coverage.messages === false && {
      id: 'no-messages',
      blind: true,
      text:
        'Some refusals have no message, as before Kubernetes 1.24. A 422 without one cannot be classified, and the cause ' +
        'of a 409 is inferred. Level RequestResponse logs the message on any version; never use it for Secrets.',
    },
    skipped > 0 && {
      id: 'skipped',
      blind: true,
      text: `Skipped: ${describeSkipped(skipped, coverage)}. A lost write may be among them, and a finding that one could change is marked as possible.`,
    },
    unread.length > 0 && {
      id: 'unread',
      blind: true,
      text: `${count(unread.length, 'file or folder', 'files or folders')} could not be opened: ${listed(unread.map(({ source, reason }) => `${source.file} (${reason})`))}.`,
    },
    span < SILENCE_NEEDED && {
      id: 'short-log',
      blind: true,
      text: `The log spans only ${describeDuration(span)}, too little to tell a client that gave up from one about to retry. Export a few minutes beyond the failure.`,
    },
    gke && {
      id: 'point-timestamps',
      blind: false,
      text: 'GKE logs one time for each request and no pod names: requests within 1 s may have overlapped, and replicas look like one client.',
    },
    !onlyGke && {
      id: 'apiservers',
      blind: false,
      text: 'Every apiserver writes its own log. If the whole of one is missing here, that leaves no trace, and a retry that it served looks like silence.',
    },
  ];
  return notes.filter((note) => note !== false);
}

export function coverageOf({ log, coverage: covered, counted }: Examination, platform: Platform): Coverage {
  const { extents, survey } = covered;
  const serviceWrites = survey.logged.filter(
    ({ resource, verb, successes }) =>
      resource === 'services' && successes && ['create', 'update', 'patch'].includes(verb),
  );
  const refusals = [...log.events, ...counted.map(({ sample }) => sample)].filter(
    (event) => isRefusedWrite(event) && !isRoutineTarget(event),
  );
  const files = survey.files.toSorted((a, b) => compareText(a.name, b.name));
  const spans = groupBy([...survey.activity, ...survey.slices], ({ file }) => file);
  const gaps = groupsOf(covered.gaps, ({ kind, unknownLength }) => `${kind} ${unknownLength}`).flatMap((same) =>
    same.slice(0, MOST_GAPS),
  );
  const coverage = {
    complete: gaps.length === 0,
    gaps: gaps.map((gap) => gapOf(gap, covered, platform)),
    reads: [...extents.values()].every(({ reads }) => reads),
    bodies: serviceWrites.length === 0 ? null : serviceWrites.some(({ requests, responses }) => requests || responses),
    messages: refusals.length === 0 ? null : refusals.every(({ failure }) => failure?.messageLogged),
    clusters: [...extents.keys()].filter((cluster) => cluster !== undefined).sort(),
    sources: files.map((file) => summarise(file, spans.get(file.name) ?? [], recordsLeftOut(survey, file.name))),
    passedOver: survey.passedOver,
    skipped: files.flatMap(({ name, skips }) =>
      skips.map(({ line, reason }) => ({ source: { file: name, line }, reason })),
    ),
  };
  return { ...coverage, notes: notesOf(coverage, covered, platform) };
}
