import type { Slice } from '../../audit/survey.js';
import type { Diagnosis } from './diagnosis.js';
import type { Discovery } from './discover.js';

interface MemberSurveyed {
  name: string;
  layers: string[];
  records: number;
  facts: { slices: Slice[] };
  diagnosis: Diagnosis | undefined;
}

/** An exported query result also has a slice header, but with rows, and is read as a log. */
const isEvidence = ({ facts }: MemberSurveyed) =>
  facts.slices.length > 0 && facts.slices.every(({ rows }) => rows === 0);

/** Skips evidence files that were found beside logs, since an earlier run's `--out` may be in the input folder. */
export function passOverOldEvidence(members: readonly MemberSurveyed[], { inFolders }: Discovery): void {
  if (members.every((member) => member.records === 0 || isEvidence(member))) return;
  for (const member of members) {
    const found = inFolders.has(member.name) || member.layers.includes('zip') || member.layers.includes('tar');
    if (found && isEvidence(member)) {
      member.diagnosis = {
        kind: 'evidence',
        looksLike: 'it is the evidence file of an earlier run; name it to read it',
      };
    }
  }
}
