import { loadReport, type StoredReport, unusable } from '../../report/stored.js';
import type { Report } from '../../report/types.js';

export type Baseline = StoredReport;

const USE = 'as a baseline';

/** `redactKey` is the user's own secret for aliases, if one is set. */
export async function loadBaseline(given: Report | string, redactKey: string | undefined): Promise<Baseline> {
  const data = await loadReport(given, USE);
  if (data.settings.aliases === 'random')
    throw unusable(
      given,
      USE,
      'it was redacted with no KUBEMORTEM_REDACT_KEY, so its aliases are random and match no other run',
      'Set KUBEMORTEM_REDACT_KEY to one secret for both runs, and make the baseline again.',
    );
  if (data.settings.aliases === 'keyed' && !redactKey)
    throw unusable(
      given,
      USE,
      'it was redacted with a key, and KUBEMORTEM_REDACT_KEY is not set',
      'Set KUBEMORTEM_REDACT_KEY to the secret that the baseline was made with.',
    );
  return data;
}
