/**
 * The second scan: each record is counted into the survey, and returned if it is a failed write or has a wanted key.
 * records/result-row.ts reads the rows.
 */
import { type Part, RESULT_VERSION } from '../records/result-row.js';
import { SECOND } from '../text/time.js';
import { branched, joined, kept, type Steps, select } from './clauses.js';
import { FAILED_WRITE, isQuotaAccounting, NAMESPACE, NAMESPACE_NAME, SUCCEEDED, WRITE } from './conditions.js';
import type { Dialect } from './dialects.js';
import { HOUR, inPeriod, KEYS, type Key, periodOf } from './keys.js';

const part = (name: Part | 'record' | 'pending') => `'${name}'`;

export function resultRows(sql: Dialect): Steps {
  // A header's lists are cut into rows by the hour, to stay within what engines allow a row.
  const hour = sql.text(sql.quotient('ended', HOUR));
  const time = sql.text('ended');
  const flag = (letter: string, condition: string) => `IF(${condition}, '${letter}', '')`;
  const lookUp = (key: Key, at = 'ended') => inPeriod(sql, key.text, periodOf(sql, key, at));
  const answered = 'code > 0';
  const counted = `routine AND ${FAILED_WRITE}`;
  const alike = ['cluster', 'api_group', 'resource', 'namespace', 'name', 'subresource', 'verb', 'username'];
  const surveyed = (name: Part, when: string, subject: string, item: string) => ({
    when: `ended IS NOT NULL AND ${when}`,
    part: part(name),
    subject,
    item,
    needed: 'TRUE',
  });
  const returned = (when: string, key: Key) => ({
    when: `ended IS NOT NULL AND ${answered} AND ${when}`,
    part: `IF(${counted}, ${part('routine')}, ${part('record')})`,
    subject: `IF(${counted}, ${joined(...alike, sql.text('code'), 'reason', 'message', flag('d', 'dry_run'), hour)}, '')`,
    item: time,
    request_id: 'id',
    payload: 'record',
    needed: `${FAILED_WRITE} OR asked`,
    probe: lookUp(key),
  });
  const isReturned = `(part = ${part('record')} OR part = ${part('routine')} AND matched = 1 OR part = ${part('pending')})`;
  const opening = `'{"kubemortem":{"query":${RESULT_VERSION},'`;
  const member = (name: string, value: string) => `'"${name}":' || ${value} || ','`;
  const times = (gke: string, first: string, last: string) =>
    `${member('first', `COALESCE(${sql.text(first)}, 'null')`)} || ${member('last', `COALESCE(${sql.text(last)}, 'null')`)} || '"gke":' || ${sql.text(`COALESCE(${gke}, 0)`)}`;

  return {
    entries_made: branched(
      sql,
      'classified',
      { ...kept('file cluster ended'), gke: 'IF(gke, 1, 0)' },
      {
        activity: surveyed(
          'activity',
          'TRUE',
          joined(hour, 'cluster', 'file'),
          sql.text(`MOD(${sql.quotient('ended', SECOND)}, ${HOUR / SECOND})`),
        ),
        logged: surveyed(
          'logged',
          `${answered} AND resource <> '' AND subresource = ''`,
          'cluster',
          joined(
            `${flag('f', 'code >= 400')} || IF(${SUCCEEDED}, 's' || ${flag('q', 'has_request')} || ${flag('r', 'has_response')}, '')`,
            'verb',
            'resource',
          ),
        ),
        received: surveyed('received', 'code = 0', "''", "''"),
        users: surveyed('users', answered, sql.text('MOD(LENGTH(username), 4)'), 'username'),
        namespaces: surveyed('namespaces', answered, sql.text(`MOD(LENGTH(${NAMESPACE_NAME}), 4)`), NAMESPACE_NAME),
        damage: { ...surveyed('damage', '', 'file', 'remains'), when: 'remains IS NOT NULL' },
        writes: {
          ...surveyed(
            'writes',
            `${answered} AND ${WRITE} AND NOT dry_run AND subresource = ''`,
            joined(hour, 'cluster', 'api_group', 'resource', 'namespace', 'verb', 'username'),
            time,
          ),
          needed: 'FALSE',
          probe: lookUp(KEYS.scope),
        },
        object: returned(`(name <> '' OR ${FAILED_WRITE} OR asked)`, {
          text: `IF(name = '', id, ${KEYS.object.text})`,
        }),
        sweep: returned(
          `(verb = 'deletecollection' OR ${NAMESPACE} AND ${WRITE})`,
          KEYS.sweeps(NAMESPACE_NAME, 'resource'),
        ),
        step: returned("resource <> '' AND NOT routine", KEYS.user),
        quota: returned(isQuotaAccounting(sql), KEYS.quota('namespace')),
        nearby: returned(`${WRITE} AND NOT routine`, KEYS.namespace),
        // Every stage of a request has the same start. One that has an answer is dropped below.
        pending: {
          when: `ended IS NOT NULL AND ${WRITE} AND NOT routine`,
          part: part('pending'),
          request_id: joined('id', sql.text('started')),
          payload: 'IF(code = 0, record, NULL)',
          probe: lookUp(KEYS.unanswered, 'started'),
        },
      },
      { part: "''", subject: "''", item: "''", request_id: "''", payload: 'NULL', needed: 'FALSE', probe: 'id' },
    ),
    // Copies of a request that is only counted become one here.
    items: select(
      {
        ...kept('part subject item request_id'),
        row_text: `MIN(${member('file', sql.json('file'))} || '"cluster":' || ${sql.json('cluster')} || '},"record":' || payload)`,
        matched: 'MAX(IF(wanted_key IS NULL, 0, 1))',
        answers: 'SUM(IF(payload IS NULL, 1, 0))',
        copies: 'COUNT(*)',
        first_time: 'MIN(ended)',
        last_time: 'MAX(ended)',
        any_gke: 'MAX(gke)',
      },
      'FROM entries_made LEFT JOIN wanted ON probe = wanted_key',
      'WHERE needed OR wanted_key IS NOT NULL',
      `GROUP BY part, subject, item, request_id, IF(part = ${part('record')}, file || payload, '')`,
    ),
    placed: select(
      {
        row_part: `IF(${isReturned}, ${part('record')}, part)`,
        row_subject: `IF(${isReturned}, row_text, subject)`,
        sample: `IF(${isReturned}, NULL, row_text)`,
        ...kept('item copies first_time last_time any_gke'),
      },
      'FROM items',
      `WHERE part <> ${part('pending')} OR answers = 0`,
    ),
    result_rows: select(
      {
        row_text: `${opening} || IF(row_part = ${part('record')}, row_subject,
  ${member('part', sql.json('row_part'))} || ${member('subject', sql.json(`IF(row_part = ${part('routine')}, '', row_subject)`))} || ${member('count', sql.text('SUM(copies)'))}
  || ${member('items', sql.json('ARRAY_AGG(item)'))} || ${times('MAX(any_gke)', 'MIN(first_time)', 'MAX(last_time)')}
  || COALESCE(',' || MIN(sample), '}')) || '}'`,
        row_time: 'MIN(first_time)',
        row_gke: 'MAX(any_gke)',
      },
      'FROM placed',
      'GROUP BY row_part, row_subject',
    ),
    // The rollup adds the row that says how many there are.
    result: select(
      {
        result: `COALESCE(row_text, ${opening} || '"part":"total",' || ${member('count', sql.text('COUNT(*) + 1'))}
  || ${times('MAX(row_gke)', 'MIN(row_time)', 'MAX(row_time)')} || '}}')`,
      },
      'FROM result_rows',
      'GROUP BY ROLLUP (row_text)',
      ...(sql.sorts ? ['ORDER BY MIN(row_time), COUNT(*) DESC, 1'] : []),
    ),
  };
}
