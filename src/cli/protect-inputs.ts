/** Keeps `--out` from replacing or removing a file that the run reads. */
import { fstatSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Input } from '../api/input.js';
import { KubemortemError } from '../audit/error.js';
import { discover } from '../read/inputs/discover.js';
import { isEarlierOutput, outputNamesIn } from './report-folder.js';

interface OptionFiles {
  baseline?: string;
  from?: string;
  config?: string;
  errorsFrom?: string[];
}

/** A path that cannot be looked at is reported by whatever reads it or writes it. */
function ifPossible<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** The same for every link to a file and every spelling of its path. `-` is standard input. */
function identityOf(path: string | Buffer): string | undefined {
  return ifPossible(() => {
    const { dev, ino } = path === '-' ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    // Some network drives number no files.
    return ino === 0n ? realpathSync.native(path) : `${dev}:${ino}`;
  });
}

/**
 * Throws if the folder's outputs include an input. An earlier output that lies in an input folder is passed over unless
 * there is no other log, which only reading shows: the function returned is the `onLogFile` that refuses then.
 */
export async function protectInputs(
  folder: string,
  inputs: readonly Input[],
  { baseline, from, config, errorsFrom = [] }: OptionFiles,
): Promise<((name: string) => void) | undefined> {
  const names = ifPossible(() => outputNamesIn(folder)) ?? [];
  const outputs = new Map(names.map((name) => [identityOf(join(folder, name)), name]));
  outputs.delete(undefined);
  if (outputs.size === 0) return undefined;
  const refuse = (output: string, role: string): never => {
    throw new KubemortemError(
      `--out would replace or remove ${join(folder, output)}, which this run reads as ${role}`,
      'Give --out another folder, or move that file out of this one and give its new path.',
    );
  };
  const check = (path: string | undefined, role: string) => {
    const output = path && outputs.get(identityOf(path));
    if (output) refuse(output, role);
  };
  check(baseline, 'its baseline');
  check(from, 'the report of --from');
  check(config, 'its config file');
  for (const path of errorsFrom) check(path, 'the text of --errors-from');
  const paths = inputs.filter((input) => typeof input === 'string');
  for (const path of paths) check(path, 'a log');

  const earlier = new Map<string, string>();
  // One at a time, since a file has a name under each path that leads to it.
  for (const { name, path } of paths.flatMap((input) => discover([input]).files)) {
    const output = outputs.get(identityOf(path));
    if (output === undefined) continue;
    if (!(await isEarlierOutput(folder, output))) refuse(output, 'a log');
    earlier.set(name, output);
  }
  return (name) => {
    const output = earlier.get(name);
    if (output) refuse(output, 'a log');
  };
}
