import { describe, expect, test } from 'vitest';
import { digitsOf } from '../src/records/spreadsheet-numbers.ts';
import { toGkeEntry } from './cluster/gke.js';
import { csv, EXPORTS, flatten } from './support/exports.js';
import { analyzeContent, rulesOn } from './support/logs.js';
import { alreadyExists, laterWrite, request, staleVersion, times } from './support/made-up.js';

const sent = { version: '123456', request: { kind: 'Deployment', metadata: { name: 'x', resourceVersion: '123456' } } };
const events = [
  request(0, 'create', 'configmaps/a/x', 201),
  request(1, 'create', 'configmaps/a/x', alreadyExists, { user: 'bob' }),
  ...times(6, (n) => request(400 * n, 'update', 'deployments.apps/a/x', staleVersion, sent)),
  laterWrite(),
];
const columnGaps = ({ coverage }) => coverage.gaps.filter(({ kind }) => kind === 'column').map(({ text }) => text);

test.each([
  ['123', '123'],
  ['123.0', '123'],
  ['123,00', '123'],
  ['1234.000', '1234'],
  ['1,234,567.00', '1234567'],
  ['1.234', '1234'],
  ['1\u202f234', '1234'],
  ["'123", '123'],
  ['1.23456E+05', '123456'],
  ['1.23E+5', null],
  ['7.000', null],
  ['#VALUE!', null],
  ['1.5', undefined],
  ['abc', undefined],
])('the cell %s has the digits %s', (cell, digits) => expect(digitsOf(cell)).toBe(digits));

describe.each([
  ['native events', events],
  ['GKE entries', events.map((event) => toGkeEntry(event))],
])('a CSV of %s', (_, records) => {
  /** `cell` replaces the cells of the columns that match. Without it, they are left out. */
  const saved = (column, cell) => {
    const changed = ([key, value]) => (!column.test(key) ? [[key, value]] : cell ? [[key, cell]] : []);
    return analyzeContent(csv(records.map((one) => Object.fromEntries(Object.entries(flatten(one)).flatMap(changed)))));
  };

  test.each([
    ['as it was exported', /^$/],
    ['without reasons', /\.reason$/],
    ['with versions as decimals', /resourceVersion$/, '123456.0'],
    ['with versions in groups', /resourceVersion$/, '123,456'],
  ])('%s shows both faults', async (_, column, cell) => {
    const report = await saved(column, cell);
    expect(rulesOn(report)).toEqual(['create-race configmaps/a/x', 'stale-retry deployments/a/x']);
    expect(JSON.stringify(report.findings)).toContain('resourceVersion 123456.');
    expect(columnGaps(report)).toEqual([]);
  });

  test.each([
    ['without messages', /\.message$/, undefined, /message/],
    ['without versions', /resourceVersion$/, undefined, /resourceVersion/],
    ['with rounded versions', /resourceVersion$/, '1.23E+5', /resourceVersion \(a spreadsheet/],
  ])('%s says so', async (_, column, cell, cause) => {
    expect(columnGaps(await saved(column, cell))).toEqual([expect.stringMatching(cause)]);
  });
});

test.each([
  ['a header in capitals', (text) => text.replace(/.*/, (header) => header.toUpperCase())],
  ['spaces inside the quotes', (text) => text.replaceAll('"create"', '" create "')],
])("Kibana's CSV is read with %s", async (_, change) => {
  const report = await analyzeContent(change(EXPORTS['Kibana CSV'](events)));
  expect(rulesOn(report)).toEqual(['create-race configmaps/a/x', 'stale-retry deployments/a/x']);
});
