/** Says what became of each error that was pasted in. */

import { distinctBy, groupBy, groupsOf, remembered } from '../../audit/collections.js';
import { describeCause } from '../../audit/failure.js';
import { describeObject } from '../../audit/kinds.js';
import { objectKey } from '../../audit/object.js';
import type { ExaminedLog, ReportedLog } from '../../report/examined-log.js';
import type { PastedError } from '../../report/types.js';
import { count, digits, listed } from '../../text/counts.js';
import { describeSpan } from '../log-span.js';
import { fateOf } from './fates.js';
import type { LoggedRequest } from './matching.js';
import type { TracedError } from './tracing.js';
import { limitsFor, subjectsFor } from './unmatched.js';

const nameOf = remembered(({ event }: LoggedRequest) => describeObject(event.object));

function describeRequests({ error, requests }: TracedError): string {
  const objects = [...new Set(requests.map(nameOf))];
  const { code, failure } = (requests[0] as LoggedRequest).event;
  const answer = error.message?.consequence ? error.message.label : `${code} ${failure?.reason ?? ''}`.trim();
  const cause = failure?.quota || failure?.claim ? ` (${describeCause(failure)})` : '';
  return `${answer}${error.message?.consequence ? '' : cause} on ${objects.length > 2 ? `one of ${count(objects.length, 'object')}` : objects.join(' or ')}`;
}

function inFindings(traced: TracedError, runs: readonly ReportedLog[]): PastedError {
  const { requests, assessments } = traced;
  const findings = assessments.flatMap((one) => runs.flatMap((run) => run.findings.get(one) ?? []));
  const hidden = assessments.length - findings.length;
  const objects = new Set(requests.map(({ object }) => objectKey(object))).size;
  const explanation = [
    objects > 1 &&
      `The text does not say which of ${count(objects, 'object')} it is about; the lines around it, with their times, may.`,
    findings.length > 0 && `${listed(findings.map(({ title }) => title))}.`,
    hidden > 0 && `A filter or an ignore leaves out ${count(hidden, 'finding')} that it belongs to.`,
  ];
  return {
    status: 'finding',
    subject: describeRequests(traced),
    explanation: explanation.filter(Boolean).join(' '),
    findings: findings.map(({ id }) => id),
    timeline: [],
  };
}

/** Errors that read alike get one answer, which rests on the requests of them all. */
function withoutFinding(same: [TracedError, ...TracedError[]]): PastedError {
  const { explanation, timeline } = fateOf([...new Set(same.flatMap(({ requests }) => requests))]);
  const lead = same.every(({ causes }) => causes) ? 'No logged 404 fits it, but a create of the object failed. ' : '';
  const subject = describeRequests(same[0]);
  return { status: 'no-finding', subject, explanation: lead + explanation, findings: [], timeline };
}

/** `limited` says whether the log could have missed any of them. */
function notInLog(unmatched: readonly TracedError[], logs: readonly ExaminedLog[]) {
  const [subjectOf, limitsOfLogs] = [subjectsFor(logs), logs.map(limitsFor)];
  const alike = ({ error: { message, namespace, name, port, quota }, atOtherTimes }: TracedError) =>
    [message?.pattern, namespace, name, port, quota, atOtherTimes].join('\0');
  let limited = false;
  const answers = groupsOf(unmatched, alike).map((same): PastedError => {
    const errors = same.map(({ error }) => error);
    const limits = [...new Set(errors.flatMap((error) => limitsOfLogs.flatMap((limitsOf) => limitsOf(error))))];
    const searched = same.every((one) => one.searched);
    limited ||= limits.length > 0 || !searched;
    const explanation = [
      same[0].atOtherTimes
        ? 'The log has this error only at other times than the text gives.'
        : 'No request that fits it was found.',
      limits.length > 0 && `The log may have missed it: ${listed(limits, Infinity)}.`,
      !searched && 'The text has too many names or IDs to search the reads for each; give only its part of the text.',
      `The log runs ${describeSpan(logs)}.`,
    ];
    return {
      status: 'not-in-log',
      subject: subjectOf(errors),
      explanation: explanation.filter(Boolean).join(' '),
      findings: [],
      timeline: [],
    };
  });
  return { answers, limited };
}

const NOT_NARROWED = 'Nothing in the text matches a finding to show, so the report is not narrowed.';

/** `verdict` goes before the report's own. */
export function answerPasted(traced: readonly TracedError[], runs: readonly ReportedLog[]) {
  const logs = runs.map(({ examination }) => examination);
  if (traced.length === 0) {
    const explanation = `No error of the Kubernetes API is recognised in it, so the log was not searched for one. The log runs ${describeSpan(logs)}.`;
    const pastedErrors: PastedError[] = [
      { status: 'not-in-log', unrecognised: true, subject: 'The text', explanation, findings: [], timeline: [] },
    ];
    return {
      pastedErrors,
      verdict:
        'No error of the Kubernetes API is recognised in the text: nothing matched, so the report is not narrowed.',
    };
  }
  const found = traced.filter(({ assessments }) => assessments.length > 0).map((one) => inFindings(one, runs));
  const logged = traced.filter(({ requests, assessments }) => requests.length > 0 && assessments.length === 0);
  const unmatched = traced.filter(({ requests }) => requests.length === 0);
  const { answers, limited } = notInLog(unmatched, logs);
  const pastedErrors = [
    ...distinctBy(found, ({ subject, findings }) => `${subject} ${findings}`),
    ...groupsOf(logged, describeRequests).map(withoutFinding),
    ...answers,
  ];
  const words = {
    finding: 'explained by a finding',
    'no-finding': 'in the log with no finding',
    'not-in-log': limited ? 'not found in this log, which cannot rule it out' : 'not in this log',
  };
  const byStatus = [...groupBy(pastedErrors, ({ status }) => status)];
  const counts = byStatus.map(
    ([status, { length }]) => `${digits(length)} ${length === 1 ? 'is' : 'are'} ${words[status]}`,
  );
  const opening =
    pastedErrors.length === 1
      ? `The error is ${words[(pastedErrors[0] as PastedError).status]}.`
      : `Of ${count(pastedErrors.length, 'error')}, ${listed(counts)}.`;
  const narrowed = found.some(({ findings }) => findings.length > 0);
  return { pastedErrors, verdict: narrowed ? opening : `${opening} ${NOT_NARROWED}` };
}
