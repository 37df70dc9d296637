import { readFileSync } from 'node:fs';
import { assetPath } from '../audit/assets.js';
import { LIST_KEYS } from '../read/framing/grammar.js';
import { TimestampReader } from '../records/timestamps.js';
import { OVERREAD_BYTES, Slot, Word } from './kernel/slots.js';

const same = (slot: Slot, keys: string[]) => Object.fromEntries(keys.map((key) => [key, slot]));
const own = (...keys: (keyof typeof Slot)[]) => Object.fromEntries(keys.map((key) => [key, Slot[key]]));

/** The keys under each parent. The two dialects share a slot where it means the same. */
const WATCHED: [parent: Slot, keys: Record<string, Slot>][] = [
  [Slot.root, same(Slot.list, LIST_KEYS)],
  [Slot.root, same(Slot.unusual, ['kubemortem', 'openshift', 'split'])],
  [Slot.root, same(Slot.cluster, ['cluster', 'clusterName', 'cluster_name', 'resource'])],
  [Slot.root, own('auditID', 'requestURI', 'verb', 'user', 'impersonatedUser', 'userAgent', 'objectRef')],
  [Slot.root, { responseStatus: Slot.status, requestObject: Slot.request, responseObject: Slot.response }],
  [Slot.root, { requestReceivedTimestamp: Slot.start, stageTimestamp: Slot.end }],
  [Slot.objectRef, own('apiGroup', 'apiVersion', 'resource', 'subresource', 'namespace', 'name')],
  [Slot.status, own('code', 'message')],
  [Slot.root, own('protoPayload', 'timestamp', 'insertId', 'operation', 'labels')],
  [Slot.operation, { id: Slot.operationId }],
  [Slot.protoPayload, own('serviceName', 'methodName', 'resourceName', 'request')],
  [Slot.protoPayload, { authenticationInfo: Slot.user, requestMetadata: Slot.userAgent }],
  [Slot.protoPayload, { status: Slot.payloadStatus, response: Slot.payloadResponse }],
  [Slot.payloadStatus, own('code')],
  [Slot.payloadResponse, { status: Slot.responseOutcome, code: Slot.responseCode }],
];

/** Places are in bytes from the start of the memory. */
interface Exports {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  LINES: { value: number };
  FOUND: { value: number };
  RUN: { value: number };
  FREE: { value: number };
  watch(parent: number, slot: number, open: number, close: number): void;
  skim(start: number, limit: number): number;
  recognise(seed: number): number;
  recogniseLines(start: number, end: number, limit: number): number;
  remember(hash: number): number;
  describeAnswer(): void;
  forget(): void;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Exports };
};

const DATE_LENGTH = '"2026-01-01T'.length;
const PAGE_BYTES = 65_536;
/** For a record that stands as a string in a wrapper. A longer one is parsed. */
const TEXT_BYTES = 512 * 1024;

let compiled: object | undefined;
const idle: Kernel[] = [];

/** An instance of ../kernel, with a window in its memory for the bytes to skim. */
export class Kernel {
  readonly exports: Exports;
  readonly #textStart: number;
  readonly #windowStart: number;
  #memory = Buffer.alloc(0);
  /** The whole memory. Growing replaces these. */
  words = new Int32Array();
  floats = new Float64Array();
  /** The first entry of the run. */
  entry = new Int32Array();
  /** Where the kernel's findings and the entries of a run start, in words. */
  readonly found: number;
  readonly run: number;
  readonly #lines: number;
  /** Those that no record before had, in records that were recognised. */
  readonly namespaces: string[] = [];

  /** Instances are reused, because each reserves gigabytes of address space. Undefined where that is not allowed. */
  static borrow(): Kernel | undefined {
    try {
      return idle.pop() ?? new Kernel();
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  private constructor() {
    compiled ??= new WebAssembly.Module(readFileSync(assetPath('dist/skim.wasm')));
    const timestamps = new TimestampReader();
    const midnightAt = (start: number) => {
      const date = /^"(\d{4}-\d\d-\d\dT)$/.exec(this.#memory.toString('latin1', start, start + DATE_LENGTH))?.[1];
      return (date ? timestamps.read(`${date}00:00:00Z`) : undefined) ?? Number.NaN;
    };
    const meetNamespace = (start: number, end: number) =>
      this.namespaces.push(this.#memory.toString('latin1', start, end));
    this.exports = new WebAssembly.Instance(compiled, {
      time: { midnightAt },
      recognise: { meetNamespace },
    }).exports;
    this.found = this.exports.FOUND.value / 4;
    this.run = this.exports.RUN.value / 4;
    this.#lines = this.exports.LINES.value / 4;
    const start = this.exports.FREE.value;
    this.#textStart = start;
    this.#windowStart = start + TEXT_BYTES;
    this.window(0);
    for (const [parent, keys] of WATCHED) {
      for (const [key, slot] of Object.entries(keys)) {
        this.exports.watch(parent, slot, start, start + this.#memory.write(`"${key}"`, start) - 1);
      }
    }
  }

  /** At least this long. It keeps its content, and replaces the window that was returned before. */
  window(length: number): Buffer {
    const { memory } = this.exports;
    const lacking = this.#windowStart + length + OVERREAD_BYTES - memory.buffer.byteLength;
    if (lacking > 0) {
      memory.grow(Math.ceil(lacking / PAGE_BYTES) + 4);
      this.#memory = Buffer.from(memory.buffer);
      this.words = new Int32Array(memory.buffer);
      this.floats = new Float64Array(memory.buffer);
      this.entry = this.words.subarray(this.run, this.run + Word.count);
    }
    return this.#memory.subarray(this.#windowStart, -OVERREAD_BYTES);
  }

  /** The end of the object or array at this place in the window, or a negative status. */
  skim(start: number, limit: number): number {
    const end = this.exports.skim(this.#windowStart + start, this.#windowStart + limit);
    return end < 0 ? end : end - this.#windowStart;
  }

  /** Leaves in the run the entries of the lines from here on that are recognised, and returns how many. */
  recogniseLines(start: number, end: number, limit: number): number {
    return this.exports.recogniseLines(this.#windowStart + start, this.#windowStart + end, this.#windowStart + limit);
  }

  /** Line ends inside the value that was skimmed last. */
  get lines(): number {
    return this.words[this.#lines] as number;
  }

  /** Whether `text` is one object, with nothing but white space after it. */
  skimText(text: string): boolean {
    if (!text.startsWith('{') || 3 * text.length > TEXT_BYTES) return false;
    const end = this.#textStart + this.#memory.write(text.trimEnd(), this.#textStart);
    return this.exports.skim(this.#textStart, end) === end;
  }

  release(): void {
    idle.push(this);
  }
}
