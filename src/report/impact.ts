/** How big an incident was, and who set it off. */
import { shortName } from '../audit/client.js';
import { computedOnce, during, gathered, groupBy } from '../audit/collections.js';
import { type AuditEvent, byTime, compareText, isRefusal, isWriteVerb } from '../audit/event.js';
import { describeClaim } from '../audit/failure.js';
import { describeObject } from '../audit/kinds.js';
import { collectionKey } from '../audit/object.js';
import type { WriteScope, WriteTimes } from '../audit/survey.js';
import { type Assessment, lastWrite } from '../findings/assess.js';
import { SILENCE_NEEDED } from '../findings/confidence.js';
import { quotaRefusals, quotaStormsIn, scopesOf } from '../findings/contention.js';
import type { Examination } from '../findings/examination.js';
import type { FindingsOfWrites } from '../findings/fates.js';
import { relatedAs } from '../findings/incidents.js';
import { mergedInTime } from '../history/distinct.js';
import { startOf } from '../history/order.js';
import { SECOND, toTimestamp } from '../text/time.js';
import { stepOf } from './steps.js';
import type { Impact } from './types.js';

const MOST_CLIENTS = 100;
const MOST_UNNAMED = 20;
const REFUSALS_IN_A_STORM = 10;
const MOST_STEPS = 40;
const STEPS = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 900, 3600, 21_600, 86_400];
/** A create that won a race longer ago than this was no contender. */
const RACE = 5 * SECOND;

type Members = readonly [Assessment, ...Assessment[]];

/** When each user's contending writes ended, those of them that were refused, and all that mark the incident, in time order. */
interface Contention {
  contended: Impact['contended'];
  from: number;
  to: number;
  ends: Map<string, number[]>;
  refusals: readonly AuditEvent[];
  marks: readonly AuditEvent[];
}

const scopeKey = (scope: Omit<WriteScope, 'from' | 'to'>) => `${collectionKey(scope)} ${scope.verb}`;
const latestEnd = (events: readonly AuditEvent[]) => events.reduce((latest, { end }) => Math.max(latest, end), 0);

/** The times of a user's writes were noted once each, and two requests can end in the same microsecond. */
function withRefusals(ends: Map<string, number[]>, refusals: readonly AuditEvent[]): Map<string, number[]> {
  for (const [user, refused] of groupBy(refusals, ({ client }) => client.user)) {
    const times = refused.map(({ end }) => end);
    const isRefused = new Set(times);
    ends.set(user, times.concat((ends.get(user) ?? []).filter((time) => !isRefused.has(time))));
  }
  return ends;
}

function rateOf({ from, to, ends, refusals }: Contention): NonNullable<Impact['rate']> {
  const seconds = (to - from) / SECOND;
  const stepSeconds = STEPS.find((step) => seconds / step < MOST_STEPS) ?? Math.ceil(seconds / (MOST_STEPS - 1));
  const stepOfTime = (time: number) => Math.floor((time - from) / SECOND / stepSeconds);
  const counted = (times: number[]) => {
    const counts = new Array<number>(stepOfTime(to) + 1).fill(0);
    for (const step of times.map(stepOfTime)) counts[step] = (counts[step] ?? 0) + 1;
    return counts;
  };
  const refused = counted(refusals.map(({ end }) => end));
  const attempts = counted(gathered(ends.values(), (times) => times));
  const peak = from + Math.round(refused.indexOf(Math.max(...refused)) * stepSeconds * SECOND);
  return { stepSeconds, attempts, refused, peak: toTimestamp(peak) };
}

export class Impacts {
  readonly #examination: Examination;
  readonly #writeTimes: Map<string, WriteTimes[]>;
  readonly #sortedTimes = new Map<string, [user: string, times: number[]][]>();
  readonly #findingOf: FindingsOfWrites;
  #byClaim: Map<string, AuditEvent[]> | undefined;

  constructor(examination: Examination, findingOf: FindingsOfWrites) {
    this.#examination = examination;
    this.#writeTimes = groupBy(examination.writeTimes, scopeKey);
    this.#findingOf = findingOf;
  }

  /** Copies of a request end at the same time. */
  #timesIn(scope: WriteScope): [user: string, times: number[]][] {
    const byUser = computedOnce(this.#sortedTimes, scopeKey(scope), () =>
      [...groupBy(this.#writeTimes.get(scopeKey(scope)) ?? [], ({ user }) => user)].map(([user, parts]) => [
        user,
        [...new Set(parts.flatMap(({ times }) => times))].sort((a, b) => a - b),
      ]),
    );
    return byUser.map(([user, times]) => [user, times.slice(...during(times, scope.from, scope.to, (time) => time))]);
  }

  #onQuota(members: Members): Contention {
    const marks = quotaStormsIn(this.#examination.log).around(quotaRefusals(members));
    const ends = new Map<string, number[]>();
    for (const [user, times] of scopesOf(marks).flatMap((scope) => this.#timesIn(scope))) {
      if (times.length > 0) ends.set(user, (ends.get(user) ?? []).concat(times));
    }
    const quota = relatedAs('quota', members[0]);
    const label = quota ? describeObject(quota) : `the quota of ${members[0].object.namespace}`;
    const [from, to] = [marks[0]?.start ?? 0, latestEnd(marks)];
    const refusals = marks.filter(isRefusal);
    return { contended: { kind: 'quota', label }, from, to, ends: withRefusals(ends, refusals), refusals, marks };
  }

  #askingFor(claim: string, cluster: string | undefined): AuditEvent[] {
    if (!this.#byClaim) {
      this.#byClaim = new Map();
      const asking = this.#examination.log.events.filter(
        ({ failure, body }) => failure?.claim ?? body?.asked?.values.length,
      );
      for (const event of asking.sort(byTime)) {
        for (const one of new Set([event.failure?.claim ?? [], event.body?.asked?.values ?? []].flat())) {
          computedOnce(this.#byClaim, `${event.object.cluster} ${one}`, () => []).push(event);
        }
      }
    }
    return this.#byClaim.get(`${cluster} ${claim}`) ?? [];
  }

  #onPortOrObject(members: Members): Contention {
    const [{ object, lead }] = members;
    const claim = lastWrite(lead).failure?.claim;
    const own = gathered(members, ({ writes }) => writes).sort(byTime);
    const first = own[0]?.start ?? 0;
    const from = lead.winner && first - lead.winner.end < RACE ? Math.min(first, lead.winner.start) : first;
    const to = latestEnd(own);
    // A retry that trips over its own object keeps the incident going, but does not ask for the port.
    const rivals = members.filter((member) => member === members[0] || member.rule.id !== 'retry-hits-own-object');
    const sources = [...new Set(rivals.map((member) => member.lead.history.events))];
    if (claim !== undefined) sources.push(this.#askingFor(claim, object.cluster));
    const contends = (event: AuditEvent) =>
      isWriteVerb(event.verb) && !event.dryRun && event.end <= to && event.subresource !== 'status';
    const others = gathered(sources, (events) => events.slice(...during(events, from, to, startOf))).filter(contends);
    // The rules that read bodies have copies of their own.
    const writes = mergedInTime([...rivals.map((member) => member.writes), others]);
    const ends = new Map(
      [...groupBy(writes, ({ client }) => client.user)].map(([user, sent]) => [user, sent.map(({ end }) => end)]),
    );
    const contended: Impact['contended'] =
      claim === undefined
        ? { kind: 'object', label: describeObject(object) }
        : { kind: 'port', label: describeClaim(claim) };
    const refusals = writes.filter((write) => isRefusal(write) || (write.failure && this.#findingOf.has(write)));
    return { contended, from, to, ends, refusals, marks: mergedInTime([own, refusals]) };
  }

  /** Only a finding calls a write lost. A generateName create cannot be followed, since its retry has another name. */
  #fateOf(refusal: AuditEvent, members: Members): 'landed' | 'existed' | 'lost' | 'unknown' {
    const finding = this.#findingOf.get(refusal);
    if (finding?.outcome === 'lost') return finding.confidence === 'possible' ? 'unknown' : 'lost';
    if (finding) return ({ exists: 'existed', recovered: 'landed', unknown: 'unknown' } as const)[finding.outcome];
    if (refusal.object.name === '') return 'unknown';
    const { lead } = members[0];
    const history = lead.fromBodies ? lead.history : this.#examination.log.followedHistoryOf(refusal);
    if (history?.existedFor(refusal)) return 'existed';
    return history?.landingOf(refusal) ? 'landed' : 'unknown';
  }

  of(members: Members): Impact {
    const contention = members[0].rule.contended === 'quota' ? this.#onQuota(members) : this.#onPortOrObject(members);
    const { contended, from, to, ends, refusals, marks } = contention;
    const fates = groupBy(refusals, (refusal) => this.#fateOf(refusal, members));
    const refusedOf = groupBy(refusals, ({ client }) => client.user);
    const clients = [...ends]
      .map(([user, times]) => ({
        user,
        label: shortName({ user, userAgent: '' }),
        requests: times.length,
        refused: refusedOf.get(user)?.length ?? 0,
      }))
      .sort((a, b) => b.requests - a.requests || compareText(a.user, b.user));
    // A loop is still going if its next turn was not yet due.
    const pause = marks.reduce(
      (longest, { start }, at) => Math.max(longest, start - (marks[at - 1]?.start ?? start)),
      0,
    );
    const { coverage } = this.#examination;
    const last = marks.at(-1) ?? members[0].lastStep;
    const continued = coverage.continuedAfter(last);
    const lost = fates.get('lost');
    const existed = fates.get('existed')?.length ?? 0;
    return {
      contended,
      start: toTimestamp(from),
      end: toTimestamp(to),
      ongoing: marks.length > 1 && continued < Math.max(SILENCE_NEEDED, 1.2 * pause),
      ...((coverage.otherUsersGap ?? coverage.gapHiding(last, from, to)) && { partial: true }),
      attempts: clients.reduce((sum, { requests }) => sum + requests, 0),
      refused: refusals.length,
      landed: (fates.get('landed')?.length ?? 0) + existed,
      existed,
      lost: lost?.length ?? 0,
      unknown: fates.get('unknown')?.length ?? 0,
      clients: clients.slice(0, MOST_CLIENTS),
      unnamedCreates: refusals
        .filter(({ object }) => object.name === '')
        .slice(0, MOST_UNNAMED)
        .map((event) => stepOf({ event, role: 'refusal', note: 'has no name in the log' })),
      ...(lost && { firstLoss: toTimestamp(lost[0].start), lastLoss: toTimestamp(lost.at(-1)?.start ?? 0) }),
      ...(refusals.length >= REFUSALS_IN_A_STORM && { rate: rateOf(contention) }),
    };
  }
}
