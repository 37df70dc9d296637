import { beforeAll, describe, expect, test } from 'vitest';
import { readRecord } from '../src/records/dialects.ts';
import { TimestampReader } from '../src/records/timestamps.ts';
import { toGkeEntry } from './cluster/gke.js';
import { aksRow, elasticGcpDocument, flatten, GKE_EXPORTS, NATIVE_EXPORTS, ocsfRecord } from './support/exports.js';
import { analyzeContent, analyzeEvents, essence, FIXTURES, fixtureEvents } from './support/logs.js';
import { quotaConflict, request } from './support/made-up.js';

const RULE_FIXTURES = FIXTURES.filter((name) => FIXTURES.includes(`${name}-lookalike`));

const told = (report) => ({
  findings: essence(report),
  records: report.summary.records,
  skipped: report.summary.skipped,
});

describe.each(RULE_FIXTURES)('%s and its look-alike', (rule) => {
  const events = [...fixtureEvents(rule), ...fixtureEvents(`${rule}-lookalike`)];

  describe.each([
    ['native events', NATIVE_EXPORTS, events],
    ['GKE entries', GKE_EXPORTS, events.map((event) => toGkeEntry(event))],
  ])('as %s', (_, exports, records) => {
    let reference;
    beforeAll(async () => {
      reference = told(await analyzeEvents(records));
      if (records === events) expect(reference.findings).toContainEqual(expect.stringContaining(rule));
    }, 60_000);

    test.each(Object.entries(exports))('%s', async (_, write) => {
      expect(told(await analyzeContent(write(events)))).toEqual(reference);
    });
  });
});

const read = (record) => readRecord(record, { cluster: undefined, timestamps: new TimestampReader(), content: true });

describe('a body comes through whole', () => {
  const body = {
    metadata: { labels: { 'app.kubernetes.io/name': 'web' }, finalizers: ['example.com/a', 'example.com/b'] },
    spec: { type: 'ClusterIP', Odd_Key: 'None', ports: [{ name: 'http' }, { name: 'https' }] },
  };
  const event = request(0, 'patch', 'services/a/b', 200, { request: body });

  test.each([
    ['a table row', aksRow(event)],
    ['flattened columns', flatten(event)],
    ['OCSF 1.1', ocsfRecord(event)],
    ['OCSF 1.5', ocsfRecord(event, '1.5.0')],
  ])('in %s', (_, record) => expect(structuredClone(read(record).event.content.request)).toEqual(body));
});

test('OCSF 1.5 names its cluster', () => {
  const record = { ...ocsfRecord(request(0, 'get', 'pods/a/b', 200), '1.5.0'), unmapped: { eks_cluster_name: 'east' } };
  expect(read(record).cluster).toBe('east');
});

describe("Elastic's GCP shape", () => {
  const documentOf = (event, audit) => {
    const document = elasticGcpDocument(toGkeEntry(event));
    Object.assign(document.gcp.audit, audit);
    return document;
  };

  test.each([
    ['nothing', 'deployments.apps/a/b/scale', []],
    ['nothing, for a custom resource', 'widgets.example.com/a/b', []],
    ['the collection', 'secrets/a/b', [{ resource: 'core/v1/namespaces/a/secrets' }]],
  ])('names the object when its authorization names %s', (_, target, authorization_info) => {
    const event = request(0, 'update', target, 200);
    const { object, subresource } = read(event).event;
    expect(read(documentOf(event, { authorization_info })).event).toMatchObject({ object, subresource });
  });

  test('has the reason of a Status in status_value', () => {
    const response = { kind: 'Status', status_value: 'Failure', code: 409, reason: 'AlreadyExists' };
    const document = documentOf(request(0, 'create', 'pods/a/b', quotaConflict), { status: { code: 10 }, response });
    expect(read(document).event.failure.cause).toBe('already-exists');
  });
});
