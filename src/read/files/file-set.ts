import type { Gap } from '../../audit/gap.js';
import { type Discovery, discover } from '../inputs/discover.js';
import type { Input } from '../inputs/input.js';
import { refuseWithoutRecords } from '../inputs/no-records.js';
import { passOverOldEvidence } from '../inputs/old-evidence.js';
import { GrowingFile } from './growing-file.js';
import { closeFile, hasChanged, type OpenFile, openFile } from './open-file.js';
import type { ReadOptions } from './options.js';
import { type Provenance, provenanceOf, type SurveyedMember } from './provenance.js';
import { Store } from './store.js';
import { asInputError, type ReadContext, type Task } from './task.js';

/** Only the newest files can still be written to, and a process may have few open. */
const MOST_KEPT_OPEN = 32;

function changedGap({ name: file }: OpenFile): Gap {
  const reason = 'it changed while it was read';
  return { kind: 'changed', reason, source: { file, line: 1 }, cluster: undefined, from: -Infinity, to: Infinity };
}

/** The files of one analysis, and their temporary copies. */
export class FileSet {
  readonly store = new Store();
  readonly options: ReadOptions;
  /** Kept once every stream has ended. */
  arrived: Promise<unknown> = Promise.resolve();
  readonly #inputs: readonly Input[];
  readonly #discovery: Discovery;
  readonly #files: OpenFile[] = [];
  readonly #changed = new Set<OpenFile>();

  constructor(inputs: readonly Input[], options: ReadOptions) {
    this.#inputs = inputs;
    this.options = options;
    this.#discovery = discover(inputs);
  }

  /** The files of streams are still growing. */
  open(): Task[] {
    const keptOpen: OpenFile[] = [];
    for (const file of this.#discovery.files) {
      try {
        this.#files.push(openFile(file));
      } catch (error) {
        throw asInputError(error, file);
      }
      keptOpen.push(this.#files.at(-1) as OpenFile);
      keptOpen.sort((a, b) => b.modified - a.modified);
      keptOpen.splice(MOST_KEPT_OPEN).forEach(closeFile);
    }
    const growing = this.#discovery.streams.map((stream) => new GrowingFile(stream));
    this.#files.unshift(...growing.map(({ file }) => file));
    this.arrived = Promise.all(growing.map(({ done }) => done)).finally(() =>
      Promise.all(growing.map(({ copy }) => copy.stop())),
    );
    return this.#files.map((file) => ({ file, dateOrder: this.options.dateOrder }));
  }

  readContext(pass: 1 | 2): ReadContext {
    const size = this.#files.reduce((sum, file) => sum + file.size, 0);
    const totalBytes = size < Infinity ? size : undefined;
    let bytes = 0;
    const onRead = (more: number) => {
      bytes += more;
      this.options.onProgress?.({ pass, bytes, totalBytes });
    };
    return { onRead };
  }

  /** Refuses input with no record, and passes over the evidence of an earlier run. */
  checkMembers(members: readonly SurveyedMember[]): void {
    refuseWithoutRecords(this.#inputs, this.#discovery, [...members]);
    passOverOldEvidence(members, this.#discovery);
    for (const { name, diagnosis } of members) if (!diagnosis) this.options.onLogFile?.(name);
  }

  /** A file that has changed is not read again. */
  isIntact(file: OpenFile): boolean {
    if (!this.#changed.has(file) && hasChanged(file)) this.#changed.add(file);
    return !this.#changed.has(file);
  }

  noteChange(file: OpenFile): void {
    this.#changed.add(file);
  }

  /** As things stand now: loading a record can find damage, or that its file has changed. */
  provenanceOf(members: readonly SurveyedMember[], keeps: (file: string) => boolean): Provenance {
    const unread = this.#discovery.unread.filter(({ file }) => keeps(file));
    const notFiles = this.#discovery.notFiles.filter(({ file }) => keeps(file));
    const provenance = provenanceOf(members, { unread, notFiles });
    const changed = this.#files.filter((file) => !this.isIntact(file));
    return { ...provenance, gaps: [...provenance.gaps, ...changed.map(changedGap)] };
  }

  close(): void {
    this.#files.forEach(closeFile);
    this.store.close();
  }
}
