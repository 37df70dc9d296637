import { KubemortemError } from '../../audit/error.js';
import { type DateOrder, TimestampReader } from '../../records/timestamps.js';
import { asJsonText, type JsonText } from '../containers/index.js';
import type { Damage } from '../damage/damage.js';
import { Splitter } from '../framing/splitter.js';
import { type Diagnosis, diagnose } from '../inputs/diagnosis.js';
import type { Member } from '../unpack/members.js';
import { BrokenStream } from '../unpack/stream.js';
import type { Contents, RecordReader } from './record-reader.js';
import { asInputError, InflationGuard, membersOfTask, type ReadContext, type Task } from './task.js';

/** One file or archive member, after a pass over it. */
export interface MemberRead extends Contents {
  name: string;
  layers: string[];
  skipped: number;
  damage: Damage[];
  /** Present when it is not an audit log. */
  diagnosis: Diagnosis | undefined;
}

export interface FileRead<T> {
  /** With the settings that this pass arrived at. */
  task: Task;
  members: T[];
}

/** One attempt at one member. `place` counts the members of its file. */
export interface Attempt {
  member: Member;
  place: number;
  timestamps: TimestampReader;
  guard: InflationGuard;
}

/** The file must be read again, in this order. */
class DateOrderFound extends Error {
  readonly order: DateOrder;

  constructor(order: DateOrder) {
    super(order);
    this.order = order;
  }
}

function settleDates(name: string, { ambiguous, order }: TimestampReader): void {
  if (ambiguous === undefined) return;
  if (order) throw new DateOrderFound(order);
  throw new KubemortemError(
    `${name}: the date in "${ambiguous}" is ambiguous, and no other date in the file shows whether day or month is first`,
    'Pass --date-order mdy or --date-order dmy, or export with ISO 8601 times.',
  );
}

export async function readMember(
  { member, guard }: Attempt,
  reader: RecordReader,
  splitter = new Splitter(reader),
): Promise<MemberRead> {
  const { contents, losses } = reader;
  let text: Omit<JsonText, 'bytes'> = { layers: [], head: '', verbatim: true, rewritten: false };
  let broken: BrokenStream | undefined;
  try {
    const opened = await asJsonText(member.bytes, losses.announce);
    text = opened;
    contents.verbatim = opened.verbatim && member.layers.length === 0;
    for await (const chunk of opened.bytes) {
      const before = contents.records;
      splitter.push(chunk);
      if (contents.records > before) guard.reset();
    }
  } catch (error) {
    if (!(error instanceof BrokenStream)) throw error;
    broken = error;
  } finally {
    splitter.finish(true);
  }
  if (broken) losses.brokeOff(splitter.line, broken);
  losses.finish();
  settleDates(member.name, reader.timestamps);

  const read: MemberRead = {
    ...contents,
    name: member.name,
    layers: [...member.layers, ...text.layers],
    skipped: losses.count,
    damage: losses.entries,
    diagnosis: undefined,
  };
  if (read.records === 0) read.diagnosis = diagnose({ ...read, text, packing: member.layers, broken });
  return read;
}

/** One pass over one file. `read` is called for each member, and again if the file must be read from the start. */
export async function readFile<T>(
  task: Task,
  context: ReadContext,
  read: (attempt: Attempt) => Promise<T>,
): Promise<FileRead<T>> {
  const guard = new InflationGuard();
  const members: T[] = [];
  try {
    for await (const member of membersOfTask(task, context, guard)) {
      members.push(
        await read({ member, place: members.length, timestamps: new TimestampReader(task.dateOrder), guard }),
      );
      if (guard.exceeded) break;
    }
    return { task, members };
  } catch (error) {
    if (!(error instanceof DateOrderFound)) throw asInputError(error, task.file);
    return readFile({ ...task, dateOrder: error.order }, { ...context, onRead: undefined }, read);
  }
}
