/** The first scan: reads the writes, and the gets that got 404, and lists the keys of the records that the rules need. */

import { COLLECTOR_USERS } from '../audit/components.js';
import { LOOP_REFUSALS } from '../audit/routine.js';
import { OWNER_DELETED_WITHIN } from '../audit/timing.js';
import type { Selection } from '../excerpt/selection.js';
import { type Candidate, candidatesOf, type Needs } from '../plan/needs.js';
import { SECOND } from '../text/time.js';
import { anyOf, joined, rowPerBranch, type Steps, select, unchanged } from './clauses.js';
import { causedBy, FAILED_WRITE, REFUSED, SERVICE, SUCCEEDED, stopsOnError, WRITE, wanting } from './conditions.js';
import type { Dialect } from './dialects.js';
import { HOUR, inPeriod, KEYS, type Key, periodOf } from './keys.js';

export interface Question {
  needs: readonly Needs[];
  /** In microseconds. */
  window: number;
  /** What a timeline asks for. Every request on an object that fits one of the patterns is returned. */
  also?: Pick<Selection, 'patterns' | 'claims'> | undefined;
}

/** A client's requests are returned for this long after its refusal. */
const NEXT_STEPS = 10 * SECOND;
/** Clocks differ, and GKE's one time may be a request's start or its end. */
const SKEW = SECOND;
/** Engines limit the length of a series. */
const MOST_PERIODS = 5000;

const OBJECT = 'cluster, api_group, resource, namespace, name';
const countOver = (condition: string, window: string) => `SUM(IF(${condition}, 1, 0)) OVER (${window})`;
const onObject = (condition: string) => countOver(condition, `PARTITION BY ${OBJECT}`);

const NODE_PORT = /(?:ode[Pp]ort|value)\\*": ?\\*"?(\d{1,5})\b/;
const IP_ADDRESS = /"(\d+\.\d+\.\d+\.\d+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:]*)\\*"/;
const REFUSED_CLAIM = /(?:value: "?|NodePort |IP |ip:)(\d+(?:\.\d+){3}|[\da-f]*:[\da-f:]*[\da-f]|\d+)/;

function isCandidate(candidate: Candidate): string {
  const edited = "changed AND NOT component AND verb IN ('update', 'patch')";
  switch (candidate.kind) {
    case 'contested': {
      const inOrder = `OVER (PARTITION BY ${OBJECT}, changed ORDER BY ended, client)`;
      const after = `LAG(client) ${inOrder} <> client AND started - LAG(ended) ${inOrder} <= ${candidate.seconds * SECOND + 2 * SKEW}`;
      const edits = onObject("changed AND verb IN ('update', 'patch')");
      return `(changed AND (${after} OR by_tool) AND ${onObject(edited)} >= ${candidate.times} AND ${edits} >= ${2 * candidate.times})`;
    }
    case 'overwritten': {
      const rival = "IF(changed AND verb IN ('update', 'patch') AND subresource <> 'status', client, NULL)";
      const earlier = `OVER (PARTITION BY ${OBJECT} ORDER BY ended RANGE BETWEEN UNBOUNDED PRECEDING AND ${SKEW} FOLLOWING)`;
      const overwrites = `has_body OR verb = 'create' AND ${countOver("changed AND verb = 'delete'", `PARTITION BY ${OBJECT}, client`)} > 0`;
      return `(changed AND NOT component AND subresource = '' AND (${overwrites}) AND (MIN(${rival}) ${earlier} <> client OR MAX(${rival}) ${earlier} <> client))`;
    }
    case 'terminating':
      return `(${edited} AND terminating)`;
    case 'recreated': {
      const made = "changed AND NOT component AND (verb = 'create' OR code = 201 OR gke AND verb = 'patch')";
      return `(${onObject("changed AND verb = 'delete'")} >= ${candidate.times} AND ${onObject(made)} >= ${candidate.times})`;
    }
    case 'abandoned':
      // Every request on an object with a client's refusal is returned anyway.
      return 'FALSE';
    case 'short-lived': {
      const lately = (condition: string, seconds: number) =>
        countOver(
          condition,
          `PARTITION BY ${OBJECT} ORDER BY ended RANGE BETWEEN ${2 * seconds * SECOND} PRECEDING AND ${SKEW} FOLLOWING`,
        );
      const made = "changed AND (verb = 'create' OR code = 201 OR gke AND verb = 'patch')";
      const collector = `username IN (${COLLECTOR_USERS.map((user) => `'${user}'`).join(', ')})`;
      const collected = `${collector} AND ${lately(`${made} AND NOT component`, candidate.seconds)} > 0`;
      const repeated = `${lately(made, candidate.seconds)} > 0 AND ${lately("verb = 'delete'", candidate.predecessor)} >= 3`;
      return `(changed AND verb = 'delete' AND (${collected} OR ${repeated}))`;
    }
    case 'missed':
      return `(${onObject("verb = 'get'")} >= ${candidate.times} AND ${onObject('changed AND NOT component')} > 0)`;
    case 'surplus': {
      const lately = `PARTITION BY cluster, api_group, resource, namespace, username ORDER BY ended RANGE BETWEEN ${candidate.seconds * SECOND + SKEW} PRECEDING AND ${SKEW} FOLLOWING`;
      return `(changed AND NOT component AND verb = 'delete' AND ${countOver("verb = 'create' AND unnamed", lately)} >= 2)`;
    }
  }
}

export function wantedKeys(sql: Dialect, question: Question): Steps {
  const { needs, window, also } = question;
  const candidates = candidatesOf(needs);
  const surplus = candidates.filter((candidate) => candidate.kind === 'surplus');
  const surplusTime = Math.max(0, ...surplus.map(({ seconds }) => seconds * SECOND)) + SKEW;
  const shortLived = candidates.filter((candidate) => candidate.kind === 'short-lived');
  const lifeTime = Math.max(0, ...shortLived.map(({ seconds }) => seconds * SECOND)) + SKEW;
  const aroundLife = [`started - ${lifeTime + OWNER_DELETED_WITHIN}`, 'ended'] as const;
  const nextSuccess = `MIN(IF(changed AND verb <> 'delete', started, NULL)) OVER (PARTITION BY ${OBJECT}, client, subresource ORDER BY started DESC ROWS UNBOUNDED PRECEDING)`;
  const unsettled = "to_judge AND name <> '' AND NOT retried";
  const followed = 'suspect OR holder';
  const claims = `${sql.extractAll('record', NODE_PORT)} || ${sql.extractAll('record', IP_ADDRESS)} || ${sql.extractAll('message', REFUSED_CLAIM)}`;
  const none = sql.array(["''"]);
  const askedClaims = anyOf(also?.claims?.map((claim) => `claim = ${sql.string(claim)}`) ?? []);

  const always = (when: string, { text }: Key) => ({ when, key_text: text });
  const during = (when: string, key: Key, from: string, to: string) => ({
    ...always(when, key),
    first_period: periodOf(sql, key, from),
    last_period: periodOf(sql, key, to),
  });
  const handling = [`started - ${SKEW / 4}`, `ended + ${SKEW}`] as const;
  const request = 'cluster api_group resource namespace name verb username started ended';

  return {
    requests: select(
      {
        ...unchanged(`${request} component gke subresource unnamed code in_timeline`),
        // The engine holds these rows in memory, so they are kept narrow.
        client: sql.digest(joined('username', 'agent', 'pod')),
        changed: `${WRITE} AND ${SUCCEEDED}`,
        failed: FAILED_WRITE,
        refused: REFUSED,
        version: `IF(${REFUSED} AND verb IN ('update', 'patch'), ${sql.extract('record', /resourceVersion\\*": ?\\*"(\d+)/i)}, NULL)`,
        by_tool: stopsOnError(sql),
        has_body: "verb IN ('update', 'patch') AND has_response",
        terminating: `verb IN ('update', 'patch') AND ${sql.matches('record', /deletionTimestamp\\*": ?\\*"/)}`,
        claims: `IF(${SERVICE} AND ${WRITE}, ${none} || ${claims}, ${none})`,
        // A later success does not settle these: it may be another run of a tool, or put a Service's old ports back.
        // For a patch with no message, the surrounding requests are needed to tell the cause.
        needs_context: `${FAILED_WRITE} AND (${stopsOnError(sql)} OR ${SERVICE} OR verb = 'patch' AND message = '')`,
        on_quota: causedBy('quota-conflict', 'stale-version'),
        quota_scope: "IF(message LIKE '%clusterresourcequotas%', '', namespace)",
        wants_holders: wanting(needs, 'port-holders'),
        wants_server: wanting(needs, 'server-requests'),
        wants_steps: wanting(needs, 'next-steps'),
        wants_needed: wanting(needs, 'prerequisites'),
      },
      'FROM classified',
      `WHERE code > 0 AND (in_timeline OR NOT surely_read AND (${WRITE} OR verb = 'get' AND code = 404 AND NOT component) AND NOT routine AND NOT dry_run)`,
    ),
    compared: select(
      {
        ...unchanged(`${request} claims on_quota quota_scope wants_holders wants_server wants_steps wants_needed`),
        // The failures of Kubernetes' own components matter only when they repeat.
        to_judge: `failed AND (NOT component OR refused AND name <> '' AND ${countOver('refused AND component', `PARTITION BY ${OBJECT}, version`)} >= ${LOOP_REFUSALS})`,
        retried: `COALESCE(NOT needs_context AND ${nextSuccess} BETWEEN ended AND ended + ${window}, FALSE)`,
        candidate: `COALESCE(in_timeline OR name <> '' AND ${anyOf(candidates.filter(({ kind }) => kind !== 'surplus').map(isCandidate))}, FALSE)`,
        surplus: anyOf(surplus.map(isCandidate)),
        short_lived: anyOf(shortLived.map(isCandidate)),
      },
      'FROM requests',
    ),
    claimed: select(
      {
        ...unchanged(`${request} surplus short_lived claim wants_holders wants_server wants_steps wants_needed`),
        unsettled,
        quota_contended: `on_quota AND ${countOver(`on_quota AND ${unsettled}`, 'PARTITION BY cluster, quota_scope')} > 0`,
        suspect: 'to_judge OR candidate OR surplus',
        holder: `claim <> '' AND (${askedClaims} OR ${countOver('wants_holders', "PARTITION BY cluster, IF(claim = '', namespace || name, claim)")} > 0)`,
      },
      'FROM compared',
      sql.each('claims', 'claim'),
      "WHERE to_judge OR candidate OR surplus OR on_quota OR claim <> ''",
    ),
    spans: rowPerBranch(
      sql,
      'claimed',
      {},
      {
        object: always(followed, KEYS.object),
        namespace: always(followed, KEYS.sweeps('namespace', "'namespaces'")),
        collection: always(followed, KEYS.sweeps('namespace', 'resource')),
        // The namespace controller's sweep of Services is what shows that a namespace was being deleted.
        services: always(followed, KEYS.sweeps('namespace', "'services'")),
        address: always('wants_holders', KEYS.address),
        definition: always('unsettled AND wants_needed', KEYS.definition),
        accounts: always("unsettled AND wants_needed AND resource = 'pods'", KEYS.accounts),
        unanswered: during('suspect', KEYS.unanswered, 'started', `ended + ${window}`),
        steps: during('unsettled AND wants_steps', KEYS.user, 'started', `ended + ${NEXT_STEPS}`),
        quota: during('unsettled AND wants_server', KEYS.quota('namespace'), ...handling),
        cluster_quota: during('unsettled AND wants_server', KEYS.quota("''"), ...handling),
        rivals: during('quota_contended', KEYS.scope, `started - ${HOUR}`, `ended + ${HOUR}`),
        owners: during('short_lived', KEYS.namespace, ...aroundLife),
        cluster_owners: during('short_lived', KEYS.clusterScoped, ...aroundLife),
        lists: during('short_lived', KEYS.user, `started - ${lifeTime}`, 'ended'),
        surplus: during('surplus', KEYS.namespace, `started - ${surplusTime}`, `ended + ${surplusTime}`),
      },
      { key_text: "''", first_period: '0', last_period: '0' },
    ),
    wanted: [
      `SELECT DISTINCT ${inPeriod(sql, 'key_text', 'period')} AS wanted_key`,
      'FROM spans',
      sql.each(
        sql.series('first_period', `LEAST(GREATEST(last_period, first_period), first_period + ${MOST_PERIODS})`),
        'period',
      ),
    ].join('\n'),
  };
}
