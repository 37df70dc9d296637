import { isBinary, isKlogLine, startsWithRecord } from '../../records/signs.js';
import type { JsonText } from '../containers/index.js';
import type { Damage } from '../damage/damage.js';
import type { BrokenStream } from '../unpack/stream.js';

/** What a file with no audit record looks like instead. */
export interface Diagnosis {
  kind: keyof typeof HINTS;
  looksLike: string;
}

const GIVE_A_LOG = 'Give an API server audit log or a cloud export of one; docs/inputs.md has the commands.';
const EXPORT_AGAIN = 'Check that the export ran, and that its filter and time range match something.';

/** With several files, the error names the one whose kind comes first here. */
export const HINTS = {
  'unread-packing': 'Unpack it first, or export Parquet as JSON; gzip, zstd, zip and tar are read.',
  'unread-form': 'Export it as JSON or CSV, in UTF-8; docs/inputs.md lists the forms that are read.',
  'dead-link': 'Copy the file that the link points to, as with cp -L or tar -h.',
  'over-limit': 'Check that it is the right file; docs/limits.md has the limits.',
  'no-rows': EXPORT_AGAIN,
  legacy: 'Run the API server with --audit-log-format=json.',
  'other-service': 'Export with the filter protoPayload.serviceName="k8s.io".',
  klog: 'Turn auditing on with --audit-policy-file and --audit-log-path, and give that file.',
  events: GIVE_A_LOG,
  'other-table': 'Export it again with every column.',
  evidence: GIVE_A_LOG,
  empty: EXPORT_AGAIN,
  other: GIVE_A_LOG,
};

/** Whether the file may well be an audit log, though nothing was read of it. */
export function mayBeLog({ kind }: Diagnosis): boolean {
  return ['unread-packing', 'unread-form', 'dead-link', 'over-limit', 'legacy'].includes(kind);
}

/** Matches in a record of any spelling, or in base64. A note that quotes a record or two has under FEWEST_SIGNS. */
const RECORD_SIGN =
  /(stage|requestReceived)_?Time(stamp)?\W.{0,12}20\d\d-\d\d-\d\d|method_?Name\W.{0,12}io\.k8s\.|eyJraW5kIjoiRXZlbnQi|eyJpbnNlcnRJZCI/gi;
const FEWEST_SIGNS = 5;

function isTableHeader(line: string): boolean {
  const cells = line.split(/[,;\t]/);
  const isName = (cell: string) => /^"?[@\w][@\w./-]*( \[[\w ]+\])?"?$/.test(cell);
  return cells.every(isName) && (cells.length > 1 || line.includes('@'));
}

/** What is known of a file in which no record was found. */
export interface FileWithoutRecords {
  text: Pick<JsonText, 'head' | 'rewritten'>;
  /** What it was packed in. */
  packing: string[];
  broken: BrokenStream | undefined;
  damage: Damage[];
  foreignService: string | undefined;
}

/** Notes, reports and audit policies mention records too, but do not begin with one. */
function isDamagedLog({ text, packing, broken, damage }: FileWithoutRecords): boolean {
  // A break in an archive, or before any content, may hide audit logs that were never seen.
  if (broken && (text.head === '' || packing.includes('tar'))) return true;
  if (damage.some(({ kind }) => kind === 'missing-field' || kind === 'unreadable-time' || kind === 'local-time'))
    return true;
  return (text.rewritten || startsWithRecord(text.head)) && damage.some(({ isAudit }) => isAudit);
}

/** Undefined for an audit log whose every record is damaged. */
export function diagnose(file: FileWithoutRecords): Diagnosis | undefined {
  const { text, broken, damage, foreignService } = file;
  const { head } = text;
  const is = (kind: Diagnosis['kind'], looksLike: string) => ({ kind, looksLike });
  if (broken?.flaw.kind === 'unread-packing' || broken?.flaw.kind === 'dead-link') {
    return is(broken.flaw.kind, broken.flaw.reason);
  }
  const framedNothing = !broken && damage.every(({ kind }) => kind === 'headless' || kind === 'not-text');
  if (framedNothing && (head.replaceAll('\0', '').match(RECORD_SIGN)?.length ?? 0) >= FEWEST_SIGNS && !foreignService) {
    return is('unread-form', 'it holds audit records in a form that is not read');
  }
  if (isDamagedLog(file)) return undefined;
  const overLimit = damage.find(({ kind }) => kind === 'over-limit');
  if (overLimit) return is('over-limit', overLimit.reason);
  if (head.trim() === '') return is('empty', 'it is empty');
  if (/^\W*\[\s*\]\s*$|^\W*\{\s*"\w+":\s*\[\s*\]/.test(head)) return is('no-rows', 'it is an empty list');
  if (/^\S+ AUDIT: id="/m.test(head)) {
    return is('legacy', 'it is in the legacy text format, which has no reasons and no names on creates');
  }
  if (foreignService !== undefined || /logName"?: "?projects\//.test(head)) {
    const service = /^[\w.-]{1,80}$/.test(foreignService ?? '') ? ` (${foreignService})` : '';
    return is('other-service', `it is the log of another Google Cloud service${service}`);
  }
  if (isBinary(head.slice(0, 1024))) return is('other', 'it is binary data');
  if (head.split('\n', 20).some(isKlogLine)) {
    return is('klog', "it is the plain output of the API server or another component, not the server's audit log");
  }
  if (/"schemaVersion": ?1,/.test(head)) return is('other', 'it is a kubemortem report');
  if (/involvedObject"?:/.test(head)) return is('events', 'it holds Kubernetes Events, which are not audit events');
  const [header = '', ...rows] = head.trim().split(/\r\n?|\n/, 2);
  if (isTableHeader(header)) {
    if (rows.length === 0) return is('no-rows', 'it is a table with no rows');
    return is('other-table', 'it is a table with no column of audit records');
  }
  return is('other', /^\s*[{[]\s*["{[]/.test(head) ? 'it is JSON of another kind' : 'it is text of another kind');
}
