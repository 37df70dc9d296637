import type { Gap } from '../../audit/gap.js';
import type { Survey } from '../../audit/survey.js';
import { type Discovery, discover } from '../inputs/discover.js';
import type { Input } from '../inputs/input.js';
import { refuseWithoutRecords } from '../inputs/no-records.js';
import { passOverOldEvidence } from '../inputs/old-evidence.js';
import { Spool } from '../unpack/temporary.js';
import { Inflow } from './inflow.js';
import { joinFacts } from './join-facts.js';
import { closeFile, hasChanged, type OpenFile, openFile } from './open-file.js';
import type { ReadOptions } from './options.js';
import { provenanceOf, type SurveyedMember } from './provenance.js';
import { Store } from './store.js';
import { asInputError, type Task, type Workplace } from './task.js';

/** Only the newest files can still be written to, and a process may have few open. */
const MOST_KEPT_OPEN = 32;

function changedGap({ name: file }: OpenFile): Gap {
  const reason = 'it changed while it was read';
  return { kind: 'changed', reason, source: { file, line: 1 }, cluster: undefined, from: -Infinity, to: Infinity };
}

/** The files of one run, and the survey of them, whichever way they are read. */
export class FileSet {
  readonly spool = new Spool();
  readonly store = new Store(() => this.spool.folder);
  readonly options: ReadOptions;
  /** Kept once every stream has ended. */
  arrived: Promise<unknown> = Promise.resolve();
  readonly #inputs: readonly Input[];
  readonly #discovery: Discovery;
  #kept: ReadonlySet<string> | undefined;
  readonly #files: OpenFile[] = [];
  readonly #changed = new Set<OpenFile>();
  #surveyed: { survey: Survey; members: readonly SurveyedMember[] } | undefined;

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
    const inflows = this.#discovery.streams.map((stream) => new Inflow(stream, this.spool.folder));
    this.#files.unshift(...inflows.map(({ file }) => file));
    this.arrived = Promise.all(inflows.map(({ done }) => done)).finally(() =>
      Promise.all(inflows.map(({ copy }) => copy.stop())),
    );
    return this.#files.map((file) => ({ file, dateOrder: this.options.dateOrder }));
  }

  workplace(pass: 1 | 2): Workplace {
    const size = this.#files.reduce((sum, file) => sum + file.size, 0);
    const totalBytes = size < Infinity ? size : undefined;
    let bytes = 0;
    const onRead = (more: number) => {
      bytes += more;
      this.options.onProgress?.({ pass, bytes, totalBytes });
    };
    return { spoolFolder: () => this.spool.folder, onRead };
  }

  keepOnly(files: ReadonlySet<string>): void {
    this.#kept = files;
  }

  keeps(file: string): boolean {
    return this.#kept?.has(file) ?? true;
  }

  /** Ends the first pass. */
  survey(all: readonly SurveyedMember[]): Survey {
    refuseWithoutRecords(this.#inputs, this.#discovery, [...all]);
    passOverOldEvidence(all, this.#discovery);
    const members = all.filter(({ name }) => this.keeps(name));
    const logs = members.filter(({ diagnosis }) => !diagnosis);
    for (const { name } of logs) this.options.onLogFile?.(name);
    const survey = { ...joinFacts(logs.map(({ facts }) => facts)), files: [], passedOver: [], gaps: [] };
    this.#surveyed = { survey, members };
    this.updateSurvey();
    return survey;
  }

  /** A file that has changed is not read again. */
  isIntact(file: OpenFile): boolean {
    if (!this.#changed.has(file) && hasChanged(file)) this.#changed.add(file);
    return !this.#changed.has(file);
  }

  noteChange(file: OpenFile): void {
    this.#changed.add(file);
  }

  /** Ends every pass: one may have found more damage, or a file may have changed under it. */
  updateSurvey(): void {
    if (!this.#surveyed) return;
    const unread = this.#discovery.unread.filter(({ file }) => this.keeps(file));
    const notFiles = this.#discovery.notFiles.filter(({ file }) => this.keeps(file));
    const { gaps, ...provenance } = provenanceOf(this.#surveyed.members, { unread, notFiles });
    const changed = this.#files.filter((file) => !this.isIntact(file));
    Object.assign(this.#surveyed.survey, provenance, { gaps: [...gaps, ...changed.map(changedGap)] });
  }

  close(): void {
    this.#files.forEach(closeFile);
    this.store.close();
    this.spool.remove();
  }
}
