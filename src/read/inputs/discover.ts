import { isUtf8 } from 'node:buffer';
import { accessSync, constants, createReadStream, fstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { describeError, errorCode, KubemortemError } from '../../audit/error.js';
import type { Input } from './input.js';

export interface InputFile {
  /** What reports call it. */
  name: string;
  /** Bytes, where the name is not UTF-8. */
  path: string | Buffer;
  size: number;
}

export interface Discovery {
  files: InputFile[];
  /** Inputs that can be read only once, such as pipes. */
  streams: { name: string; open(): AsyncIterable<Uint8Array | string> }[];
  /** Entries of a folder that could not be opened. */
  unread: { file: string; kind: 'dead-link' | 'pipe' | 'unreadable'; reason: string }[];
  /** Entries of a folder that cannot hold a log. */
  notFiles: { file: string; reason: string }[];
  /** The names of the files that were found in a folder, and not named themselves. */
  inFolders: Set<string>;
}

const STDIN = '(stdin)';

/** Turns inputs into regular files, each once, and streams. */
export function discover(inputs: readonly Input[]): Discovery {
  const found: Discovery = { files: [], streams: [], unread: [], notFiles: [], inFolders: new Set() };
  const seen = new Map<string, string>();

  /** Adds a file, or the files in a folder, unless a link led there before. Returns the first name that it had. */
  function visit(name: string, path: string | Buffer, stats: Stats): string {
    const identity = stats.ino === 0 ? name : `${stats.dev}:${stats.ino}`;
    const known = seen.get(identity);
    if (known !== undefined) return known;
    seen.set(identity, name);
    if (stats.isFile()) {
      accessSync(path, constants.R_OK);
      found.files.push({ name, path, size: stats.size });
      found.inFolders.add(name);
    } else if (stats.isDirectory()) {
      for (const entry of readdirSync(path, 'buffer').sort(Buffer.compare)) {
        const inner = Buffer.concat([Buffer.from(path), Buffer.from(sep), entry]);
        visitEntry(
          join(name, entry.toString(isUtf8(entry) ? 'utf8' : 'latin1')),
          isUtf8(inner) ? inner.toString() : inner,
        );
      }
    } else if (stats.isFIFO()) {
      found.unread.push({ file: name, kind: 'pipe', reason: 'it is a pipe, which is read only when it is named' });
    } else {
      found.notFiles.push({ file: name, reason: 'it is a socket or a device' });
    }
    return name;
  }

  function visitEntry(file: string, path: string | Buffer): void {
    try {
      visit(file, path, statSync(path));
    } catch (error) {
      const code = errorCode(error);
      if (code === 'ELOOP') found.notFiles.push({ file, reason: describeError(error) });
      else if (code === 'ENOENT')
        found.unread.push({ file, kind: 'dead-link', reason: 'it links to a file that is not there' });
      else found.unread.push({ file, kind: 'unreadable', reason: describeError(error) });
    }
  }

  for (const [place, input] of [...new Set(inputs)].entries()) {
    if (typeof input !== 'string') {
      found.streams.push({ name: input.name ?? `(stream ${place + 1})`, open: () => input });
      continue;
    }
    try {
      if (input === '-') {
        const redirected = process.platform === 'linux' && fstatSync(0).isFile();
        if (redirected) found.files.push({ name: STDIN, path: '/dev/stdin', size: fstatSync(0).size });
        else found.streams.push({ name: STDIN, open: () => process.stdin });
        continue;
      }
      const stats = statSync(input);
      if (stats.isFIFO() || stats.isSocket()) found.streams.push({ name: input, open: () => createReadStream(input) });
      else found.inFolders.delete(visit(input, input, stats));
    } catch (error) {
      const hint =
        errorCode(error) !== 'ENOENT'
          ? 'Make it readable. The API server writes its audit log for root alone.'
          : input.includes('\ufffd')
            ? 'Its name is not UTF-8: give the folder that holds it.'
            : 'Check the path: give a log file, a folder, an archive, or - for standard input.';
      throw new KubemortemError(`cannot read ${input}: ${describeError(error)}`, hint);
    }
  }
  return found;
}
