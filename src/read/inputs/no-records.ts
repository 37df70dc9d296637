import { KubemortemError } from '../../audit/error.js';
import type { Flaw } from '../../audit/flaw.js';
import { count } from '../../text/counts.js';
import type { Damage } from '../damage/damage.js';
import { type Diagnosis, HINTS } from './diagnosis.js';
import type { Discovery } from './discover.js';
import type { Input } from './input.js';

interface FileRead {
  name: string;
  records: number;
  damage: Damage[];
  diagnosis: Diagnosis | undefined;
}

const DAMAGE_HINTS: Partial<Record<Flaw['kind'], string>> = {
  'missing-field': 'Export it again with every column.',
  'unreadable-time':
    'Export it again with ISO 8601 times, and do not save it from a spreadsheet; docs/limits.md has the forms that are read.',
  'local-time': 'Set the time zone of the query or the portal to UTC, and export it again.',
  'over-limit': HINTS['over-limit'],
};

const UNREAD_HINTS = { 'dead-link': HINTS['dead-link'], pipe: 'Give its path.', unreadable: 'Make it readable.' };

const rank = ({ diagnosis }: FileRead) => (diagnosis ? Object.keys(HINTS).indexOf(diagnosis.kind) : -1);

/** Input with no audit record at all is an error, so that a wrong path cannot pass for a healthy cluster. */
export function refuseWithoutRecords(inputs: readonly Input[], { unread }: Discovery, files: FileRead[]): void {
  if (files.some(({ records }) => records > 0)) return;
  const others = files.length > 1 ? `in the ${count(files.length - 1, 'other file')}` : '';
  const [file] = files.toSorted((a, b) => rank(a) - rank(b));
  if (file && !file.diagnosis) {
    const { line = 1, reason = 'it cannot be read', kind = 'invalid' } = file.damage[0] ?? {};
    throw new KubemortemError(
      `no whole audit record in ${file.name}${others && ` or ${others}`}: line ${line}: ${reason}`,
      DAMAGE_HINTS[kind] ?? 'Export or copy the log again.',
    );
  }
  if (unread[0]) {
    const { file, kind, reason } = unread[0];
    throw new KubemortemError(`no audit record was found, and ${file} cannot be read: ${reason}`, UNREAD_HINTS[kind]);
  }
  if (file?.diagnosis) {
    const { kind, looksLike } = file.diagnosis;
    throw new KubemortemError(
      `no audit record in ${file.name}: ${looksLike}${others && `; nor ${others}`}`,
      HINTS[kind],
    );
  }
  const paths = inputs.filter((input) => typeof input === 'string').join(', ');
  throw new KubemortemError(
    `no audit record in ${paths || 'the input'}: it holds no files`,
    'Give a log file, a folder or an archive that has some.',
  );
}
