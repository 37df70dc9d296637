import { clientKey, detailsApart } from '../../audit/client.js';
import { distinctBy, groupBy } from '../../audit/collections.js';
import { compareText } from '../../audit/event.js';
import type { Finding, ReportClient, Step } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { describeDuration, fromTimestamp } from '../../text/time.js';
import { requestOf, responseOf } from '../wording/request-phrases.js';
import { label } from './mermaid-text.js';

/** More would be too tall to take in, and with long names too long for Mermaid's limit of 50,000 characters. */
const MOST_STEPS = 16;
const LONGEST_NAME = 48;
const SERVER = 'api';

const isServer = ({ user }: ReportClient) => user === 'system:apiserver';

/** The first finding tells the incident. Another belongs in its picture if it rests on one of the same refusals. */
function chooseFindings([lead, ...others]: readonly Finding[]): Finding[] {
  if (!lead) return [];
  const refusals = new Set(lead.timeline.filter(({ role }) => role === 'refusal').map(({ auditID }) => auditID));
  const linked = others.find(({ timeline }) => timeline.some(({ auditID }) => refusals.has(auditID)));
  return linked && stepsOf([lead, linked]).length <= MOST_STEPS ? [lead, linked] : [lead];
}

/** A request can be proof of two findings. */
function stepsOf(findings: readonly Finding[]): Step[] {
  const requests = groupBy(
    findings.flatMap(({ timeline }) => timeline),
    ({ auditID, time }) => `${time} ${auditID}`,
  );
  return [...requests.values()].map(([step]) => step).sort((a, b) => compareText(a.time, b.time));
}

function participantOf(client: ReportClient, participants: readonly ReportClient[]): string {
  const detail = detailsApart(participants)(client) || (client.pod && `pod ${client.pod}`);
  return (detail ? [client.label, detail] : [client.label]).map((name) => label(name, LONGEST_NAME)).join('<br/>');
}

/** A request is drawn when it starts and its answer when it ends, so that a race shows as one. */
function arrowsOf(steps: readonly Step[], idOf: (client: ReportClient) => string): string[] {
  const origin = fromTimestamp(steps[0]?.time ?? '');
  const sent = steps.filter(({ client }) => !isServer(client));
  const overlap = sent.some(({ end }, at) => end > (sent[at + 1]?.time ?? end));
  const arrows = steps.flatMap((step) => {
    const { time, end, client, role, note } = step;
    if (isServer(client)) return [{ time, line: `Note over ${SERVER}: ${label(note)}` }];
    const tag = overlap ? `(${sent.indexOf(step) + 1}) ` : '';
    const elapsed = fromTimestamp(time) - origin;
    const request = `${tag}${elapsed > 0 ? `+${describeDuration(elapsed)}: ` : ''}${requestOf(step)}`;
    const wrong = role === 'wrong-step' || role === 'next-step';
    const answer = `${tag}${responseOf(step)}${wrong ? '' : `: ${note}`}`;
    return [
      { time, line: `${idOf(client)}->>${SERVER}: ${label(request)}` },
      { time: end, line: `${SERVER}${role === 'refusal' ? '--x' : '-->>'}${idOf(client)}: ${label(answer)}` },
      ...(wrong ? [{ time: end, line: `Note over ${idOf(client)}: ${label(note)}` }] : []),
    ];
  });
  return arrows.sort((a, b) => compareText(a.time, b.time)).map(({ line }) => line);
}

/** An incident, given its findings in order, as a Mermaid sequence diagram. No ID in it comes from a log. */
export function sequenceDiagram(findings: readonly Finding[]): string {
  const drawn = chooseFindings(findings);
  const all = stepsOf(drawn);
  const steps = all.slice(0, MOST_STEPS);
  const clients = steps.map(({ client }) => client).filter((client) => !isServer(client));
  const participants = distinctBy(clients, clientKey);
  const idOf = (client: ReportClient) =>
    `c${participants.findIndex((one) => clientKey(one) === clientKey(client)) + 1}`;
  const [first = '', ...others] = participants.map(
    (client) => `participant ${idOf(client)} as ${participantOf(client, participants)}`,
  );
  const cut = all.length - steps.length + drawn.reduce((sum, { omittedRefusals }) => sum + omittedRefusals, 0);
  const closing = [
    ...(cut > 0 ? [`${count(cut, 'more request')} not drawn`] : []),
    ...drawn.map(({ title, confidence }) => `${title} (${confidence})`),
  ];
  return [
    'sequenceDiagram',
    first,
    `participant ${SERVER} as API server`,
    ...others,
    ...arrowsOf(steps, idOf),
    ...closing.map((text) => `Note over ${first && 'c1,'}${SERVER}: ${label(text)}`),
  ]
    .filter(Boolean)
    .join('\n  ');
}
