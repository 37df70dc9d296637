// Runs one analysis and publishes it. It exits 0 whatever that finds: action.yml fails the job after the upload.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { commandLine, problemWith, readInputs } from './inputs.js';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const EXIT_UNUSABLE = 2;
const { env } = process;

function analyze(inputs) {
  const problem =
    env.BUILD_OUTCOME === 'success'
      ? problemWith(inputs)
      : 'kubemortem could not be built. It needs Node 20 or newer, and an npm registry.';
  if (problem) return { exitCode: EXIT_UNUSABLE, complaint: problem };
  // A new folder, so that neither an earlier report nor anything else is uploaded.
  const folder = mkdtempSync(join(env.RUNNER_TEMP, 'kubemortem-'));
  const { status, signal, stderr, error } = spawnSync(process.execPath, [CLI, ...commandLine(inputs, folder)], {
    stdio: ['ignore', 'inherit', inputs.run ? 'inherit' : 'pipe'],
    encoding: 'utf8',
  });
  // Node exits 1 on a crash too, so the code alone does not show that the analysis ended. This file is written last.
  const finished = signal === null && existsSync(join(folder, 'report.json'));
  const complaint = stderr?.trim() || error?.message;
  if (finished) return { exitCode: status, complaint, folder };
  return { exitCode: EXIT_UNUSABLE, complaint: complaint || `kubemortem wrote no report (${signal ?? status}).` };
}

async function publish(folder) {
  const { render } = await import('../dist/index.js');
  const report = JSON.parse(readFileSync(join(folder, 'report.json'), 'utf8'));
  appendFileSync(env.GITHUB_STEP_SUMMARY, await render(report, 'markdown'));
  process.stdout.write(await render(report, 'github'));
  const { errors, warnings } = report.summary;
  return { errors, warnings, new: report.baseline?.new ?? report.findings.length, 'report-dir': folder };
}

const inputs = readInputs(env);
const { exitCode, complaint, folder } = analyze(inputs);

// A recorded script may exit 2 by itself.
if (exitCode === EXIT_UNUSABLE && complaint) {
  // Not through the library, which is missing when the build failed.
  const message = complaint.replace(/[%\r\n]/g, encodeURIComponent);
  process.stdout.write(`::error title=kubemortem could not check the audit log::${message}\n`);
} else if (complaint) {
  process.stderr.write(`${complaint}\n`);
}
if (!folder) {
  appendFileSync(
    env.GITHUB_STEP_SUMMARY,
    '# kubemortem\n\n**The audit log was not analysed, so nothing is known about lost writes.** The error annotation says why.\n',
  );
}

const outputs = {
  ...(folder && (await publish(folder))),
  'exit-code': exitCode,
  fail: exitCode !== 0 && (inputs.failOn !== 'never' || Boolean(inputs.run)),
};
for (const [name, value] of Object.entries(outputs)) appendFileSync(env.GITHUB_OUTPUT, `${name}=${value}\n`);
