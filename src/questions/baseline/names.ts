/** Which of a baseline's object names to search the log for. Only a name that the log lacks may match a similar one. */
import type { Selection } from '../../excerpt/selection.js';
import { looksGenerated, outlineOf, PART } from '../faults/names.js';
import type { Baseline } from './file.js';

export interface NameSearch {
  /** The requests to fetch. Undefined where there are none. */
  selection: Pick<Selection, 'patterns'> | undefined;
  names: ReadonlySet<string>;
  /** Whether an engine searches its whole table. An exported result or an evidence file holds only part of its log. */
  inTable: boolean;
}

/** Engines limit the length of a statement. */
const MOST_IN_STATEMENT = 1000;

/** A selection would read these as a pattern. */
const WILDCARD = /^!|\*/;
/** What `--redact` puts in a name in place of a user or an address. No log has it. */
export const ALIAS = /\b(user|ip|cluster|pod|uid)-[\da-f]{10}\b|\b240(\.\d+){3}|2001:db8::/;

export function nameSearchFor({ findings, settings }: Baseline, inTable: boolean): NameSearch {
  const objects = findings.map(({ object }) => object.name).filter((name) => outlineOf(name) !== name);
  // Every write under a quota is also a request on it, so these are fetched only where they plainly change.
  const quotas = findings
    .flatMap(({ related }) => related.flatMap(({ role, object }) => (role === 'quota' ? object.name : [])))
    .filter((name) => name.match(PART)?.some(looksGenerated));
  const name = [...new Set([...quotas, ...objects])]
    .filter((one) => !WILDCARD.test(one) && !(settings.redacted && ALIAS.test(one)))
    .slice(0, inTable ? MOST_IN_STATEMENT : undefined);
  return { selection: name.length > 0 ? { patterns: [{ name }] } : undefined, names: new Set(name), inTable };
}
