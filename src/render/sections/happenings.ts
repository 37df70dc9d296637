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
import { decisiveStep, statusOf } from '../wording/finding-phrases.js';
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

/** " until 05:16:27.120", unless that would only repeat the line's own time. */
function until(first: string, last: string, clock: Clock): string {
  const [from, to] = [clock.dayAndTime(first), clock.dayAndTime(last)];
  return from === to ? '' : ` until ${to}`;
}

/** One happening for each kind of request in a finding's proof, which leaves some of a long run out. */
function requestsOf(finding: Finding, steps: readonly Step[], names: Names, clock: Clock): Happening[] {
  const kinds = groupsOf(steps, likenessOf);
  const refusalKinds = kinds.filter(([{ role }]) => role === 'refusal').length;
  return kinds.map((alike) => {
    const [step] = alike;
    const allRefusals = step.role === 'refusal' && refusalKinds === 1;
    const times = allRefusals ? finding.count : alike.length;
    const uncounted = !allRefusals && finding.omittedRefusals > 0;
    const last = allRefusals ? finding.lastSeen : (alike.at(-1) ?? step).time;
    const often = uncounted ? 'repeatedly' : times === 2 ? 'twice' : count(times, 'time');
    const who = names(allRefusals ? finding.clients : alike.map(({ client }) => client));
    return {
      time: step.time,
      stage: stageOf(step, finding),
      step,
      object: step.object,
      answer: responseOf(step) + (times > 1 ? `, ${often}${until(step.time, last, clock)}` : ''),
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
  const ends = repeats.map(({ lastSeen }) => lastSeen).sort();
  const who = names(gathered(repeats, ({ clients }) => clients));
  const writes: Happening = {
    time: step.time,
    stage: stageOf(step, example),
    answer: responseOf(step) + until(step.time, ends.at(-1) ?? step.time, clock),
    note: `${statusOf(example)}: ${example.rule}`,
    tell: () => `${who}: ${step.verb} ${objectsOf(repeats)}`,
  };
  const missed = repeats.filter(({ affected }) => affected.length > 0);
  const askers = gathered(missed, ({ affected }) => affected);
  const [first, ...later] = askers.map(({ firstSeen }) => firstSeen).sort();
  if (!first) return [writes];
  const asked = `${names(askers.map(({ client }) => client))} asked for ${objectsOf(missed)}`;
  const answer = `404 NotFound${until(first, later.at(-1) ?? first, clock)}`;
  return [writes, { time: first, stage: 'affected', answer, tell: () => asked }];
}

/** When a quota's storm began and peaked, and when it or a fight ended. Of other incidents, the requests say that. */
function courseOf(impact: Impact): Happening[] {
  const { contended, start, end, rate, ongoing, attempts, refused } = impact;
  const at = (time: string, stage: Stage, text: string): Happening => ({ time, stage, tell: () => text });
  const [noun, requests] = refused > 0 ? [refusalsNoun(impact), refused] : ['write', attempts];
  const storm = contended.kind === 'quota' && refused > 1;
  const fight = refused === 0 && attempts > 2;
  const ended = `Last of ${count(requests, noun)}${fight ? ` to ${contended.label}` : ''} is answered, ${durationOf(impact)} after the first`;
  return [
    storm && at(start, 'began', `First Conflict on ${contended.label}`),
    storm && rate && at(rate.peak, 'peak', `${count(Math.max(...rate.refused), noun)} in ${describeStepLength(rate)}`),
    ongoing && at(end, 'ongoing', `Last logged ${noun}; the log stops too soon to show an end`),
    !ongoing && (storm || fight) && at(end, 'ended', ended),
  ].flatMap((happening) => happening || []);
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
