const linesOf = (text = '') =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

/** The action's inputs, which action.yml puts in the environment. */
export function readInputs(env) {
  return {
    logs: linesOf(env.INPUT_LOGS),
    run: env.INPUT_RUN?.trim(),
    context: env.INPUT_CONTEXT,
    races: linesOf(env.INPUT_RACE),
    from: env.INPUT_FROM,
    failOn: env.INPUT_FAIL_ON || 'never',
    baseline: env.INPUT_BASELINE,
    config: env.INPUT_CONFIG,
    timezone: env.INPUT_TIMEZONE,
    redact: (env.INPUT_REDACT || 'false').toLowerCase(),
    args: linesOf(env.INPUT_ARGS),
  };
}

/** What the command line would not catch by itself. */
export function problemWith({ logs, run, context, races, from, baseline, redact }) {
  if (run && (logs.length > 0 || baseline)) return 'The input "run" cannot be given with "logs" or "baseline".';
  if (run && !context) return 'The input "run" needs "context", which names the cluster.';
  if (!run && (races.length > 0 || from)) return 'The inputs "race" and "from" need "run".';
  if (!run && logs.length === 0) return 'The input "logs" is empty. Give a log file, a folder or an archive.';
  // Taking "yes" for false would publish the very names that it was meant to hide.
  if (redact !== 'true' && redact !== 'false') return 'The input "redact" must be true or false.';
  return undefined;
}

/** The action's own options follow `args`, so that they win. */
export function commandLine(
  { logs, run, context, races, from, failOn, baseline, config, timezone, redact, args },
  folder,
) {
  const provoking = [...races.map((race) => `--race=${race}`), ...(from ? [`--from=${from}`] : [])];
  return [
    !run ? 'analyze' : provoking.length > 0 ? 'provoke' : 'record',
    ...(baseline ? [`--baseline=${baseline}`] : []),
    ...(config ? [`--config=${config}`] : []),
    ...(timezone ? [`--timezone=${timezone}`] : []),
    ...(redact === 'true' ? ['--redact'] : []),
    ...args,
    run ? `--context=${context}` : '--format=text',
    ...(provoking.length > 0 ? provoking : [`--fail-on=${failOn}`]),
    `--out=${folder}`,
    '--',
    ...(run ? ['bash', '-e', '-o', 'pipefail', '-c', run] : logs),
  ];
}
