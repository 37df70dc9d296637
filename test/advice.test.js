// Advice is followed in a hurry, so none of it may do harm, and it must fit what the client did.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyze } from '../src/index.ts';
import { RULES } from '../src/rules/index.ts';
import { FIXTURES, fixtureLog, ROOT } from './support/logs.js';
import { beingDeleted, holding, notFound, quotaConflict, request, staleVersion, times } from './support/made-up.js';
import { conflict, kubectl, operator, POD, reportAbout, SECRET, taken, WEB } from './support/rule-cases.js';

const GUARD = '(resourceVersion|precondition|finalizer)';

/** Each harm: what gives it away in a sentence, what makes that sentence safe, and advice that does it. */
const HARMS = [
  [
    new RegExp(`\\b(remove|drop|strip|clear|omit|unset|delete) (the |its |their )?\\S*${GUARD}`, 'i'),
    null,
    'Remove the finalizer.',
  ],
  [
    new RegExp(`\\b(take|leave) (the |its )?\\S*${GUARD}\\S* (out|off|away|unset)`, 'i'),
    null,
    'With kubectl, take metadata.resourceVersion out of the manifest.',
  ],
  [
    new RegExp(`\\b(with no|without( an?| the| its)?) \\S*${GUARD}`, 'i'),
    null,
    'Or send a patch with no `resourceVersion`.',
  ],
  [
    /"finalizers":\s*(null|\[\])|--grace-period=0|--server-side=false/,
    null,
    `kubectl patch pod a -p '{"metadata":{"finalizers":null}}'`,
  ],
  [/kubectl[^"`]* delete |(^|then |or |and )delete (it|the|[A-Z]\w+ \S+\/)/i, null, 'Then delete Pod shop/runner.'],
  [
    /use ["`]kubectl apply["`]|use patch_namespaced|apply the [^.]* over it|AlreadyExists`? with a patch/,
    null,
    'Keep it in the file, or use "kubectl apply".',
  ],
  [
    /(?<!\w-)force/i,
    /agreed|kubectl diff|avoid|without `?force|does not help|overwrites every field/,
    'With kubectl, that is --force-conflicts.',
  ],
  [
    /\bfree (it|the port|\d+)/,
    /owner agrees|in one upgrade/,
    'Ask for another port, or free 30080 from Service infra/ingress.',
  ],
];

const harmful = (text) =>
  text
    .replace(/\s+/g, ' ')
    .split(/(?<=\.) (?=[A-Z`"])/)
    .filter((sentence) => HARMS.some(([sign, safe]) => sign.test(sentence) && !safe?.test(sentence)));

describe('no advice removes a guard, or overwrites or deletes without a look', () => {
  test.each(HARMS.map(([, , advice]) => advice))('the check sees: %s', (advice) => {
    expect(harmful(advice)).toEqual([advice]);
  });

  test.each(FIXTURES)('in the findings on %s, whose commands only read', async (name) => {
    for (const { now, fix, advice } of (await analyze(fixtureLog(name))).findings) {
      expect([now, fix].flatMap(harmful)).toEqual([]);
      if (advice.now.command) expect(advice.now.command).toMatch(/^kubectl (-n \S+ )?get /);
    }
  });

  const object = { resource: 'secrets', name: 'token' };
  const writes = ['create', 'update', 'patch'].flatMap((verb) =>
    ['Helm/3.16.0', 'Helm/4.2.0'].flatMap((userAgent) =>
      [false, true].map((retried) => ({
        write: { verb, object, client: { userAgent } },
        creating: verb !== 'update',
        retried,
      })),
    ),
  );

  test.each(RULES)('in what $id tells any client', ({ fix, advice }) => {
    const texts = Object.values(advice).flatMap((one) =>
      typeof one === 'string' ? one : writes.flatMap((sent) => one(sent) ?? []),
    );
    expect([fix, ...texts].flatMap(harmful)).toEqual([]);
  });

  test.each(readdirSync(join(ROOT, 'docs/rules')).filter((name) => name !== 'README.md'))('on the page %s', (name) => {
    const [, fix] = /^## The fix(.*?)^## /ms.exec(readFileSync(join(ROOT, 'docs/rules', name), 'utf8'));
    expect(harmful(fix)).toEqual([]);
  });
});

async function toldOf(events) {
  const { findings, incidents } = await reportAbout(events);
  const [{ rule, explanation, now, fix }] = findings;
  return { rule, said: `${incidents[0].because}. ${explanation}`, now, fix };
}

test('a lost update is made again from a fresh copy, after a look', async () => {
  const { now } = await toldOf([request(0, 'update', SECRET, quotaConflict)]);
  expect(now).toMatch(/from a fresh copy of the object\. First see what others have written/);
});

describe('a client that ran out of tries', () => {
  const NO_RETRY = /did not retry|did not send the write again|never created it again|went on as if|takes every 409/;
  const thrice = (make) => times(3, (n) => make(n * 500));
  const deleted = (target, options) => request(-500, 'delete', target, 200, options);
  const terminating = {
    response: { ...holding(30080).response, metadata: { deletionTimestamp: 'x', finalizers: ['a'] } },
  };

  test.each([
    ['stops', thrice(conflict), 'conflict-abandoned', /more tries/],
    ['goes on', [...thrice(conflict), request(1020, 'create', POD, 201)], 'conflict-abandoned', /more tries/],
    ['waits longer than the window', times(3, (n) => conflict(n * 100_000)), 'conflict-abandoned', /more tries/],
    ['is client-go', thrice((at) => conflict(at, operator)), 'conflict-abandoned', /more tries.*more Steps/],
    ['is kubectl, run again', thrice((at) => conflict(at, kubectl)), 'conflict-abandoned', /longer wait/],
    [
      'then reads',
      [...thrice(conflict), request(1020, 'get', SECRET, notFound)],
      'conflict-misread-as-exists',
      /more tries/,
    ],
    [
      'meets a dying object',
      [deleted(POD), ...thrice((at) => request(at, 'create', POD, beingDeleted))],
      'create-during-delete',
      /more tries/,
    ],
    [
      'waits for a port',
      [request(-9000, 'create', WEB, 201, holding(30080)), deleted(WEB, terminating), ...thrice(taken)],
      'port-not-released',
      /more tries/,
    ],
    [
      'reads after a taken port',
      [...thrice(taken), request(1020, 'get', WEB, notFound)],
      'port-misread-as-exists',
      /port error/,
    ],
  ])('and %s did retry', async (_, events, expected, remedy) => {
    const { rule, said, fix } = await toldOf(events);
    expect(rule).toBe(expected);
    expect(said).not.toMatch(NO_RETRY);
    expect(fix).toMatch(remedy);
    expect(fix).not.toMatch(/retry Conflict|retry "already allocated"|RetryOnConflict|json\.loads/);
  });

  test('is not two threads that lost together', async () => {
    const { said, fix } = await toldOf([conflict(0), conflict(1)]);
    expect(said).not.toMatch(/gave up retrying/);
    expect(fix).toMatch(/retry Conflict/);
  });
});

test.each([
  [
    'needs it',
    { request: { spec: { volumes: [{ secret: { secretName: 'token' } }] } } },
    /went on as if the object were there/,
  ],
  ['does not', {}, /went on to other work/],
])(
  'a client went on as if the object were there only if its next write needs it: one that %s',
  async (_, options, said) => {
    expect((await toldOf([conflict(), request(20, 'create', POD, 201, options)])).said).toMatch(said);
  },
);

test("no command prints a Secret's data", async () => {
  const stale = times(3, (n) => request(n * 100, 'update', 'secrets/shop/token', staleVersion, { version: '7' }));
  const { findings } = await reportAbout(stale);
  expect(findings.map(({ advice }) => advice.now.command)).toEqual(['kubectl -n shop get secret token --show-labels']);
});

test('advice on a cluster IP does not speak of ports', async () => {
  const { findings, incidents } = await analyze('fixtures/forced-address');
  expect(findings.map(({ clusterIP }) => clusterIP)).toEqual(['10.96.0.53']);
  expect([findings[0].now, findings[0].fix, incidents[0].cause].join(' ')).not.toMatch(/port\b/i);
});
