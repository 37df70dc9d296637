/**
 * The second scan: each record is counted into the survey, and returned if it is a failed write or has a wanted key.
 * records/result-row.ts reads the rows.
 */
import { type Part, RESULT_VERSION } from '../records/result-row.js';
import { SECOND } from '../text/time.js';
import { joined, rowPerBranch, type Steps, select, unchanged } from './clauses.js';
import { FAILED_WRITE, isQuotaAccounting, NAMESPACE, NAMESPACE_NAME, SUCCEEDED, WRITE } from './conditions.js';
import type { Dialect } from './dialects.js';
import { HOUR, inPeriod, KEYS, type Key, periodOf } from './keys.js';

const part = (name: Part | 'record' | 'pending') => `'${name}'`;

/** Of an entry that Cloud Logging split, whose response may be in another piece. */
const PIECE = /"totalSplits"|"insertId": ?"[^"]+\.\d{1,3}"/;

export function resultRows(sql: Dialect): Steps {
  // The survey's lists are cut into one row for each hour, since engines limit the size of a row.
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
    needed: `${FAILED_WRITE} OR in_timeline`,
    record_key: lookUp(key),
  });
  const isWholeRecord = `(part = ${part('record')} OR part = ${part('routine')} AND matched = 1 OR part = ${part('pending')})`;
  const opening = `'{"kubemortem":{"query":${RESULT_VERSION},'`;
  const member = (name: string, value: string) => `'"${name}":' || ${value} || ','`;
  const times = (gke: string, first: string, last: string) =>
    `${member('first', `COALESCE(${sql.text(first)}, 'null')`)} || ${member('last', `COALESCE(${sql.text(last)}, 'null')`)} || '"gke":' || ${sql.text(`COALESCE(${gke}, 0)`)}`;

  return {
    survey_and_records: rowPerBranch(
      sql,
      'classified',
      { ...unchanged('file cluster ended'), gke: 'IF(gke, 1, 0)' },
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
            `${flag('f', 'code >= 400')} || IF(${SUCCEEDED}, 's' || ${flag('q', 'has_request')} || ${flag('r', 'has_response')} || ${flag('p', `gke AND NOT has_response AND ${sql.matches('record', PIECE)}`)}, '')`,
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
          record_key: lookUp(KEYS.scope),
        },
        object: returned(`(name <> '' OR ${FAILED_WRITE} OR in_timeline)`, {
          text: `IF(name = '', id, ${KEYS.object.text})`,
        }),
        sweep: returned(
          `(verb = 'deletecollection' OR ${NAMESPACE} AND ${WRITE})`,
          KEYS.sweeps(NAMESPACE_NAME, 'resource'),
        ),
        account: returned(
          `resource = 'serviceaccounts' AND subresource = '' AND (verb = 'create' OR code = 201)`,
          KEYS.accounts,
        ),
        step: returned("resource <> '' AND NOT routine", KEYS.user),
        quota: returned(isQuotaAccounting(sql), KEYS.quota('namespace')),
        nearby: returned(`${WRITE} AND NOT routine`, KEYS.namespace),
        // Finds requests with no answer. The stages of a request share its start, and `to_return` drops the answered ones.
        pending: {
          when: `ended IS NOT NULL AND ${WRITE} AND NOT routine`,
          part: part('pending'),
          request_id: joined('id', sql.text('started')),
          payload: 'IF(code = 0, record, NULL)',
          record_key: lookUp(KEYS.unanswered, 'started'),
        },
      },
      { part: "''", subject: "''", item: "''", request_id: "''", payload: 'NULL', needed: 'FALSE', record_key: 'id' },
    ),
    // Merges the copies of a routine failure, so that a request which is in two files is counted once.
    items: select(
      {
        ...unchanged('part subject item request_id'),
        row_text: `MIN(${member('file', sql.json('file'))} || '"cluster":' || ${sql.json('cluster')} || '},"record":' || payload)`,
        matched: 'MAX(IF(wanted_key IS NULL, 0, 1))',
        answers: 'SUM(IF(payload IS NULL, 1, 0))',
        copies: 'COUNT(*)',
        first_time: 'MIN(ended)',
        last_time: 'MAX(ended)',
        any_gke: 'MAX(gke)',
      },
      'FROM survey_and_records LEFT JOIN wanted ON record_key = wanted_key',
      'WHERE needed OR wanted_key IS NOT NULL',
      `GROUP BY part, subject, item, request_id, IF(part = ${part('record')}, file || payload, '')`,
    ),
    to_return: select(
      {
        row_part: `IF(${isWholeRecord}, ${part('record')}, part)`,
        row_subject: `IF(${isWholeRecord}, row_text, subject)`,
        sample: `IF(${isWholeRecord}, NULL, row_text)`,
        ...unchanged('item copies first_time last_time any_gke'),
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
      'FROM to_return',
      'GROUP BY row_part, row_subject',
    ),
    // ROLLUP adds a last row with the number of rows, by which an export that was cut short is noticed.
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
