import { NESTING_DEPTH, RECORD_BYTES } from './limits.js';

/** Why a record, or a stretch of a file, was skipped. Code decides on `kind`, and `reason` is for people. */
export interface Flaw {
  kind:
    | 'cut'
    | 'headless'
    | 'invalid'
    | 'bad-row'
    | 'not-a-record'
    | 'not-text'
    | 'over-limit'
    | 'bad-packing'
    | 'unread-packing'
    | 'dead-link'
    | 'missing-field'
    | 'unreadable-time'
    | 'local-time';
  reason: string;
  /** The file breaks off here, so more than one record may be lost. */
  breaksOff?: true;
  /** Bytes are lost before a record's end, and whole records may have gone with them. */
  afterHole?: true;
}

export const FLAWS = {
  oversized: { kind: 'over-limit', reason: `record is larger than the limit of ${RECORD_BYTES / 2 ** 20} MiB` },
  tooDeep: { kind: 'over-limit', reason: `record is nested deeper than the limit of ${NESTING_DEPTH} levels` },
  cutByEnd: { kind: 'cut', reason: 'record is cut off by the end of the file' },
  cutInList: { kind: 'cut', reason: 'the file ends inside a record, and its JSON array never closes', breaksOff: true },
  cutOrInvalid: { kind: 'cut', reason: 'record is cut short or is not valid JSON' },
  brokenInside: { kind: 'invalid', reason: 'record is cut short or is not valid JSON', afterHole: true },
  headless: { kind: 'headless', reason: 'start of the record is missing', afterHole: true },
  unclosedList: { kind: 'cut', reason: 'JSON array never closes' },
  truncatedByEks: { kind: 'cut', reason: 'record was truncated by EKS' },
  invalid: { kind: 'invalid', reason: 'record is not valid JSON', afterHole: true },
  invalidInWrapper: { kind: 'invalid', reason: 'wrapped record is not valid JSON' },
  notARecord: { kind: 'not-a-record', reason: 'text is not a record' },
} as const satisfies Record<string, Flaw>;
