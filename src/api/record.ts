/** Runs a command behind a proxy, and reports on what it sent. Nothing else in kubemortem talks to a cluster. */
import { createReadStream } from 'node:fs';
import { KubemortemError } from '../audit/error.js';
import type { AuditEvent } from '../audit/event.js';
import { type Filters, fitsFilters } from '../findings/filters.js';
import type { Aim, Hit } from '../live/provoker.js';
import { evidenceOf } from '../report/evidence.js';
import type { ReportedLog } from '../report/examined-log.js';
import { adviseOnTest, verdictOfRun } from '../report/provoked.js';
import { RACES, raceOf } from '../report/replay.js';
import { stepOf } from '../report/steps.js';
import type { NotReplayed, Provoked, Race, Report } from '../report/types.js';
import { listed } from '../text/counts.js';
import { type Investigation, qualifyVerdict } from './analyze.js';
import { checkFilters, demand } from './checks.js';
import { checkRequest, forOneCall, type Options } from './options.js';
import { examineLog, reportLog, withLog } from './report-on.js';

export interface RecordOptions
  extends Pick<Options, 'timezone' | 'windowSeconds' | 'ignore' | 'redact' | 'redactKey' | 'showValues'> {
  /** A context of the kubeconfig. No other is ever reached. */
  context: string;
  /** Default: the one that kubectl would use. */
  kubeconfig?: string | undefined;
  /** Ends the command, with the signal that its reason names or else SIGTERM. What was recorded is still reported. */
  signal?: AbortSignal | undefined;
}

/** The filters choose the objects to hit. Give `races` or `from`. */
export interface ProvokeOptions extends RecordOptions, Pick<Filters, 'resource' | 'namespace' | 'name'> {
  /** Where several fit a write, the first is used. */
  races?: readonly Race[] | undefined;
  /** An earlier JSON report, or the path of one, whose findings give the races and the resources to hit. */
  from?: Report | string | undefined;
}

interface Plan {
  aims: Aim[];
  notReplayed?: NotReplayed[];
}

async function planOf({ races = [], from, resource, namespace, name }: ProvokeOptions): Promise<Plan> {
  const filters = { resource, namespace, name };
  checkFilters(filters);
  demand(
    races.length > 0 !== (from !== undefined),
    'provoke needs either --race or --from',
    `The races are ${RACES.join(', ')}.`,
  );
  for (const race of races)
    demand(RACES.includes(race), `no race is called "${race}"`, `Give one of ${RACES.join(', ')}.`);
  if (from === undefined)
    return { aims: races.map((race) => ({ race, fits: (object) => fitsFilters(filters, object) })) };

  const { findings } = await (await import('../report/stored.js')).loadReport(from, 'for --from');
  const aims = findings.flatMap((finding): Aim[] => {
    const [race, { group, resource }] = [raceOf(finding), finding.object];
    return race
      ? [
          {
            race,
            fits: (object) => object.resource === resource && object.group === group && fitsFilters(filters, object),
          },
        ]
      : [];
  });
  const notReplayed = findings.filter((finding) => !raceOf(finding)).map(({ rule, object }) => ({ rule, object }));
  if (aims.length > 0) return { aims, notReplayed };
  const rules = listed([...new Set(notReplayed.map(({ rule }) => rule))], 10);
  throw new KubemortemError(
    rules ? `cannot replay any finding of that report (${rules})` : 'that report has no finding to replay',
    'Choose a race with --race.',
  );
}

async function provokedOf(hits: Hit[], exitCode: number, { examination }: ReportedLog): Promise<Provoked[]> {
  const { describeHit, handlingOf } = await import('../live/handling.js');
  const shown = (event: AuditEvent) => examination.redactor?.event(event) ?? event;
  const whole = examination.coverage.extents.get(undefined)?.recording?.exited;
  const lost = new Set(
    examination.assessments.flatMap(({ outcome, writes }) =>
      outcome === 'lost' ? writes.map(({ auditID }) => auditID) : [],
    ),
  );
  return hits.map((hit) => {
    const { handled, reaction, shownBy } = handlingOf(hit, exitCode, lost.has(hit.write.auditID));
    const { object } = shown({
      ...hit.write,
      object: { ...hit.write.object, name: hit.write.object.name || hit.made || hit.prefix },
    });
    return {
      race: hit.race,
      object,
      status: handled ? 'handled' : 'not-handled',
      explanation: `${describeHit(hit)} ${reaction}${handled || whole ? '' : ' The run was cut short, so the client may not be at fault.'}`,
      timeline: [
        stepOf({ event: shown(hit.write), role: 'refusal', note: 'provoked' }),
        ...(shownBy
          ? [stepOf({ event: shown(shownBy), role: handled ? 'recovery' : 'wrong-step', note: 'what the client did' })]
          : []),
      ],
    };
  });
}

async function run(command: readonly string[], options: RecordOptions, plan?: Plan): Promise<Investigation> {
  const {
    context,
    kubeconfig,
    signal = new AbortController().signal,
    timezone,
    windowSeconds,
    ignore,
    redact,
    redactKey,
    showValues,
  } = options;
  demand(
    typeof context === 'string' && context !== '',
    'no context is named',
    'Give the context of the cluster to use: the current one is never taken.',
  );
  demand(Array.isArray(command) && command[0], 'no command is given', 'Give the program and its arguments, after --.');
  const settings = forOneCall({ timezone, windowSeconds, ignore, redact, redactKey, showValues });
  await checkRequest([], settings);
  const [{ withSession }, { RECORDING }] = await Promise.all([
    import('../live/session.js'),
    import('../live/recording.js'),
  ]);
  return withSession(
    command,
    { context, kubeconfig },
    plan?.aims ?? [],
    signal,
    async ({ path, hits, warnings, ...ending }) => {
      const input = Object.assign(createReadStream(path), { name: RECORDING });
      const reported = reportLog(await withLog([input], settings, (log) => examineLog(log, settings)), settings);
      const { report, shown, examination } = reported;
      const aliased = (text: string) => examination.redactor?.words(text) ?? text;
      report.command = ending;
      report.provoked = await provokedOf(hits, ending.exitCode, reported);
      report.warnings = warnings.map((text) => ({ kind: 'recording', text: aliased(text) }));
      if (plan) report.races = [...new Set(plan.aims.map(({ race }) => race))];
      if (plan?.notReplayed?.length) report.notReplayed = plan.notReplayed;
      adviseOnTest(report);
      qualifyVerdict(report);
      report.summary.verdict = verdictOfRun(report);
      return { report, evidence: () => evidenceOf(shown, examination) };
    },
  );
}

/** Runs `command`, a program and its arguments, with KUBECONFIG pointing at a proxy. It keeps this process's standard streams. */
export const record = (command: readonly string[], options: RecordOptions): Promise<Investigation> =>
  run(command, options);

/** As `record`, and makes races happen to the command's writes. */
export async function provoke(command: readonly string[], options: ProvokeOptions): Promise<Investigation> {
  return run(command, options, await planOf(options));
}
