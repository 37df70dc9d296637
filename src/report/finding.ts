import { createHash } from 'node:crypto';
import { clientKey } from '../audit/client.js';
import { groupBy } from '../audit/collections.js';
import { isPort } from '../audit/failure.js';
import { keyAnywhere, objectKey } from '../audit/object.js';
import { programOf } from '../audit/programs.js';
import type { Coverage } from '../coverage/log-coverage.js';
import { type Assessment, lastWrite } from '../findings/assess.js';
import { distinctClients, storyOf } from '../findings/story.js';
import type { Log } from '../history/log.js';
import { allPackaged } from '../rules/shared/packaged.js';
import { isRetried } from '../rules/shared/retries.js';
import type { Story } from '../rules/shared/rule.js';
import { describeDuration, SECOND, toTimestamp } from '../text/time.js';
import type { Platform } from './export-advice.js';
import { describeDoubt, settlementOf } from './gaps.js';
import { titleOf } from './outcome.js';
import { affectedBy, proofOf } from './proofs.js';
import { raceOf } from './replay.js';
import { objectStatesBeside, portStates, unknownState } from './states.js';
import { reportClient, stepOf } from './steps.js';
import type { Finding, Race } from './types.js';
import { byNewLog, byProvoking } from './verify.js';

const MOST_TENURES = 40;
const MOST_LISTED_CLIENTS = 100;

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** Exports differ in their times and in whether they name the cluster, so an ID uses neither unless it must. */
export function idOf({ rule, object, ordinal }: Assessment, coverage: Coverage): string {
  return shortHash(`${rule.id}\0${(coverage.extents.size > 1 ? objectKey : keyAnywhere)(object)}\0${ordinal}`);
}

function aftermath({ outcome, continued, lead, rule, object }: Assessment, coverage: Coverage): string {
  const time = describeDuration(continued);
  if (outcome === 'unknown') return '';
  if (coverage.extents.get(object.cluster)?.recording) return ` The command ended ${time} later.`;
  if (outcome !== 'lost' || rule.headline) return ` The log covers another ${time}.`;
  return ` Nothing shows ${lead.creating ? `${object.name} created` : 'the write succeed'} in the ${time} of log that follow.`;
}

function adviceOf(assessment: Assessment, story: Story, race: Race | undefined): NonNullable<Finding['advice']> {
  const { rule, object, suspicions, writes } = assessment;
  const byClient = groupBy(writes, ({ client }) => clientKey(client));
  const byText = groupBy(suspicions, (suspicion) => {
    const write = lastWrite(suspicion);
    const program = programOf(write.client);
    const retried = isRetried(byClient.get(clientKey(write.client)) ?? []);
    const advice = program && rule.advice[program];
    return typeof advice === 'function' ? advice({ write, creating: suspicion.creating, retried }) : advice;
  });
  const forClients = [...byText].flatMap(([text, same]) =>
    text
      ? [{ text, clients: distinctClients(same.map(lastWrite)).slice(0, MOST_LISTED_CLIENTS).map(reportClient) }]
      : [],
  );
  // A program that others wrote runs in the cluster, and not as a command of the user's.
  const verify = race && !allPackaged(writes) ? byProvoking(race, object.resource) : byNewLog(object.resource);
  return { now: story.now, fix: story.fix ?? rule.fix, forClients, verify };
}

export function findingOf(assessment: Assessment, log: Log, coverage: Coverage, platform: Platform): Finding {
  const { rule, object, lead, writes, doubt } = assessment;
  const story = storyOf(assessment);
  const clients = distinctClients(writes);
  const affected = affectedBy(assessment);
  const proofs = proofOf(assessment, affected);
  const stretch = {
    from: proofs[0]?.event.start ?? writes[0].start,
    to: Math.max(...proofs.map(({ event }) => event.end)),
  };
  const { cause, claim, conflicts } = lastWrite(lead).failure ?? {};
  const ofPort = writes.filter(({ failure }) => failure?.claim === claim);
  const tenures =
    claim && cause === 'port-taken'
      ? log.ports.tenuresDuring(object.cluster, claim, stretch.from, stretch.to, MOST_TENURES)
      : [];
  const timeline = proofs.map(stepOf);
  const clusterIP = claim && !isPort(claim) ? claim : undefined;
  const advice = adviceOf(assessment, story, raceOf({ rule: rule.id, clusterIP, timeline }));
  const own = new Set(writes);

  return {
    id: idOf(assessment, coverage),
    rule: rule.id,
    severity: assessment.severity,
    confidence: assessment.confidence,
    outcome: assessment.outcome,
    ...(assessment.undecided && { undecided: true }),
    object,
    incident: '',
    title: titleOf(assessment),
    because: story.because,
    explanation: story.explanation + aftermath(assessment, coverage),
    caveats: [doubt && describeDoubt(doubt, assessment), ...(story.caveats ?? [])].filter((caveat): caveat is string =>
      Boolean(caveat),
    ),
    now: [advice.now.text, advice.now.command].filter(Boolean).join(' '),
    fix: [advice.fix, ...advice.forClients.map(({ text }) => text)].join(' '),
    advice,
    ...(story.reaction && { reaction: story.reaction }),
    ...(doubt && { settle: settlementOf(doubt, assessment, platform) }),
    clients: clients.slice(0, MOST_LISTED_CLIENTS).map(reportClient),
    affected: affected.slice(0, MOST_LISTED_CLIENTS).map((requests) => ({
      client: reportClient(requests[0].client),
      requests: requests.length,
      firstSeen: toTimestamp(requests[0].start),
    })),
    related: lead.related ?? [],
    ...(claim && (clusterIP ? { clusterIP } : { port: Number(claim) })),
    ...(lead.fromBodies?.fields.length && {
      fields: lead.fromBodies.fields.map(({ path, values, omittedValues }) => ({
        path,
        values: values.map(({ event, value }) => ({
          time: toTimestamp(event.start),
          value,
          client: reportClient(event.client),
          auditID: event.auditID,
        })),
        ...(omittedValues > 0 && { omittedValues }),
      })),
    }),
    ...(lead.fromBodies?.omittedFields && { omittedFields: lead.fromBodies.omittedFields }),
    ...(conflicts && { fieldConflicts: conflicts }),
    count: writes.length,
    firstSeen: toTimestamp(writes[0].start),
    lastSeen: toTimestamp(lastWrite(assessment).start),
    logContinuedSeconds: Math.round(assessment.continued / 1000) / (SECOND / 1000),
    timeline,
    omittedRefusals: writes.length - proofs.filter(({ event }) => own.has(event)).length,
    states: [
      ...(doubt?.kind === 'gap' && doubt.gap.from <= stretch.to
        ? unknownState(stretch)
        : objectStatesBeside(
            lead.history,
            stretch,
            proofs.map(({ event }) => event),
          )),
      ...(claim && tenures.length > 0 ? portStates(claim, tenures, stretch, ofPort) : []),
    ],
  };
}
