/** What happened in one incident, in time order: the requests of its findings, and the course of its traffic. */
import { namesApart } from '../../audit/client.js';
import { gathered, groupsOf } from '../../audit/collections.js';
import { compareText } from '../../audit/event.js';
import { describeObject } from '../../audit/kinds.js';
import { distinctObjects } from '../../audit/object.js';
import type { Finding, Impact, ObjectRef, ReportClient, Step, StepRole } from '../../report/types.js';
import { count, listed } from '../../text/counts.js';
import type { Stage } from '../blocks.js';
import type { Clock } from '../wording/clock.js';
import { decisiveStep } from '../wording/finding-phrases.js';
import { describeStepLength, durationOf, refusalsNoun } from '../wording/impact-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';
import { requestOf, responseOf } from '../wording/request-phrases.js';

export interface Happening {
  time: string;
  stage: Stage;
  /** The request that it stands for, or the first of several. */
  step?: Step;
  /** The one object that it is about. */
  object?: ObjectRef;
  answer?: string;
  note?: string;
  /** `named` says whether the line before was about the same object. */
  tell(named: boolean): string;
}

type Names = (clients: readonly ReportClient[]) => string;

/** The requests that matter in a finding which is not the first of its incident. */
const KEY_ROLES = new Set<StepRole>(['refusal', 'wrong-step', 'next-step', 'affected', 'recovery']);

export const byMoment = (a: { time: string }, b: { time: string }) => compareText(a.time, b.time);

/** Replicas are told apart only among those whose requests the timeline shows. */
function namesIn(steps: readonly Step[]): Names {
  const nameOf = namesApart(steps.map(({ client }) => client));
  return (clients) => {
    const users = groupsOf(clients, ({ label }) => label);
    const names = users.map((same) => (new Set(same.map(nameOf)).size > 1 ? same[0].label : nameOf(same[0])));
    return listed(names, 2);
  };
}

const stageOf = ({ role }: Step, { confidence }: Finding): Stage =>
  role === 'wrong-step' && confidence === 'possible' ? 'suspect-step' : role;

/** A refusal's note may count its try, and the two sides of a fight may differ only in theirs. */
const likenessOf = (step: Step) =>
  [step.role, requestOf(step), responseOf(step), step.role === 'refusal' ? '' : step.client.label + step.note].join(
    '\0',
  );

/** One happening for each kind of request in a finding's proof, which leaves some of a long run out. */
function requestsOf(finding: Finding, steps: readonly Step[], names: Names, clock: Clock): Happening[] {
  const kinds = groupsOf(steps, likenessOf);
  const refusalKinds = kinds.filter(([{ role }]) => role === 'refusal').length;
  return kinds.map((alike) => {
    const [step] = alike;
    const allRefusals = step.role === 'refusal' && refusalKinds === 1;
    const times = allRefusals ? finding.count : alike.length;
    const uncounted = !allRefusals && finding.omittedRefusals > 0;
    const until = clock.dayAndTime(allRefusals ? finding.lastSeen : (alike.at(-1) ?? step).time);
    const often =
      times > 1 ? `, ${uncounted ? 'repeatedly' : times === 2 ? 'twice' : count(times, 'time')} until ${until}` : '';
    const who = names(allRefusals ? finding.clients : alike.map(({ client }) => client));
    return {
      time: step.time,
      stage: stageOf(step, finding),
      step,
      object: step.object,
      answer: responseOf(step) + often,
      note: step.note,
      tell: (named) => `${who}: ${requestOf(step, named)}`,
    };
  });
}

/** The findings that repeat one which is told: a happening for their writes, and one for those who missed their objects. */
function repeatsOf([example, ...repeats]: [Finding, ...Finding[]], names: Names, clock: Clock): Happening[] {
  const steps = repeats.flatMap((finding) => decisiveStep(finding) ?? []).sort(byMoment);
  const [step] = steps;
  if (!step) return [];
  const objectsOf = (findings: readonly Finding[]) => {
    const objects = distinctObjects(findings.map(({ object }) => object));
    return objects.length > 2 ? count(objects.length, 'other object') : listed(objects.map(describeObject));
  };
  const last =
    repeats
      .map(({ lastSeen }) => lastSeen)
      .sort()
      .at(-1) ?? step.time;
  const until = last > step.time ? `, until ${clock.dayAndTime(last)}` : '';
  const who = names(gathered(repeats, ({ clients }) => clients));
  const writes = `${who}: ${step.verb} ${objectsOf(repeats)}`;
  const [answer, note] = [responseOf(step) + until, `the same fault as for ${example.object.name}`];
  const missed = repeats.filter(({ affected }) => affected.length > 0);
  const askers = gathered(missed, ({ affected }) => affected).sort((a, b) => compareText(a.firstSeen, b.firstSeen));
  const asked = `${names(askers.map(({ client }) => client))} asked for ${objectsOf(missed)}`;
  return [
    { time: step.time, stage: stageOf(step, example), answer, note, tell: () => writes },
    ...askers.slice(0, 1).map(
      ({ firstSeen }): Happening => ({
        time: firstSeen,
        stage: 'affected',
        answer: '404 NotFound',
        tell: () => asked,
      }),
    ),
  ];
}

/** When a quota's storm began, peaked and ended, and whether any incident outlasted the log. Requests tell the rest. */
function courseOf(impact: Impact): Happening[] {
  const { contended, start, end, rate, ongoing, refused } = impact;
  const at = (time: string, stage: Stage, text: string): Happening => ({ time, stage, tell: () => text });
  const noun = refused > 0 ? refusalsNoun(impact) : 'write';
  const unended = ongoing ? [at(end, 'ongoing', `Last logged ${noun}; the log stops too soon to show an end`)] : [];
  if (contended.kind !== 'quota' || refused < 2) return unended;
  const peak = rate && `${count(Math.max(...rate.refused), noun)} in ${describeStepLength(rate)}`;
  return [
    at(start, 'began', `First Conflict on ${contended.label}`),
    ...(peak ? [at(rate.peak, 'peak', peak)] : []),
    ...(ongoing
      ? unended
      : [at(end, 'ended', `Last of ${count(refused, noun)}, ${durationOf(impact)} after the first`)]),
  ];
}

export function happeningsOf({ incident: { impact }, findings }: NumberedIncident, clock: Clock): Happening[] {
  const kinds = groupsOf(findings, (finding) => {
    const step = decisiveStep(finding);
    return [finding.rule, finding.outcome, step?.verb, step?.code].join(' ');
  });
  const seen = new Set<string>();
  const isNew = ({ auditID, time }: Step) => !seen.has(auditID + time) && Boolean(seen.add(auditID + time));
  const proofs = kinds.map(([{ timeline }], at) =>
    timeline.filter((step) => (at === 0 || KEY_ROLES.has(step.role)) && isNew(step)),
  );
  const names = namesIn(proofs.flat());
  const told = kinds.flatMap((alike, at) => [
    ...requestsOf(alike[0], proofs[at] ?? [], names, clock),
    ...repeatsOf(alike, names, clock),
  ]);
  return [...(impact ? courseOf(impact) : []), ...told].sort(byMoment);
}

/** The objects whose refused write was lost, and which the log does not show being put right. */
export function unrepairedIn({ findings }: NumberedIncident): ObjectRef[] {
  const has = ({ timeline }: Finding, wanted: StepRole) => timeline.some(({ role }) => role === wanted);
  const open = findings.filter((one) => one.outcome === 'lost' && has(one, 'refusal') && !has(one, 'recovery'));
  return distinctObjects(open.map(({ object }) => object));
}
