/** A live log can be rotated or rewritten between two passes. It is kept open, and what that cannot hide is noticed. */
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { errorCode } from '../../audit/error.js';
import type { InputFile } from '../inputs/discover.js';

/** A file as it was when reading began. What is appended later is not read. */
export interface OpenFile extends InputFile {
  /** Present while it is kept open. */
  descriptor: number | undefined;
  modified: number;
  /** A digest of its first and last bytes. */
  ends: string;
  /** Present while a stream is copied into it. It holds 1 until that is over, for every thread to see. */
  growing?: Int32Array | undefined;
}

const END_BYTES = 1024;

export function withDescriptor<T>(file: Pick<OpenFile, 'path' | 'descriptor'>, use: (descriptor: number) => T): T {
  if (file.descriptor !== undefined) return use(file.descriptor);
  const descriptor = openSync(file.path, 'r');
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function endsOf(descriptor: number, size: number): string {
  const length = Math.min(END_BYTES, size);
  const ends = Buffer.alloc(2 * length);
  readSync(descriptor, ends, 0, length, 0);
  readSync(descriptor, ends, length, length, size - length);
  return createHash('sha256').update(ends).digest('base64');
}

export function stateOf(descriptor: number): Pick<OpenFile, 'size' | 'modified' | 'ends'> {
  const { size, mtimeMs } = fstatSync(descriptor);
  return { size, modified: mtimeMs, ends: endsOf(descriptor, size) };
}

export function openFile(file: InputFile): OpenFile {
  const descriptor = openSync(file.path, 'r');
  return { ...file, descriptor, ...stateOf(descriptor) };
}

export function closeFile(file: OpenFile): void {
  if (file.descriptor !== undefined) closeSync(file.descriptor);
  file.descriptor = undefined;
}

/** Whether anything but an append has happened to it. */
export function hasChanged(file: OpenFile): boolean {
  try {
    const { size, mtimeMs } = file.descriptor === undefined ? statSync(file.path) : fstatSync(file.descriptor);
    if (size <= file.size) return size < file.size || mtimeMs !== file.modified;
    return withDescriptor(file, (descriptor) => endsOf(descriptor, file.size)) !== file.ends;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return true;
    throw error;
  }
}
