/** How a write was made, and on whose behalf. */
import { clientKey } from '../audit/client.js';
import { remembered } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import { type ProgramID, programOf, stopsOnError } from '../audit/programs.js';
import { metadataOf } from '../records/bodies.js';
import { fields, text } from '../records/json.js';
import { programKey } from './retry.js';

/** A `declared` write sends a manifest's state. `unknown` is kubectl, where the log does not show its command. */
export type Manner = 'declared' | 'by-hand' | 'controller' | 'unknown';

const DECLARING: ReadonlySet<ProgramID | undefined> = new Set(['helm', 'terraform', 'pulumi', 'flux', 'argo-cd']);

export function mannerOf({ client, command }: AuditEvent): Manner {
  const program = programOf(client);
  if (program !== 'kubectl') return DECLARING.has(program) ? 'declared' : 'controller';
  return command === undefined ? 'unknown' : command === 'apply' ? 'declared' : 'by-hand';
}

/** The Helm release that a write by Helm left the object to. Empty for a hook, a delete, or with no bodies. */
const releaseOf = remembered(({ client, content, verb }: AuditEvent): string => {
  if (programOf(client) !== 'helm' || verb === 'delete') return '';
  const annotations = fields(metadataOf(content?.response).annotations);
  return ['release-namespace', 'release-name']
    .map((key) => text(annotations[`meta.helm.sh/${key}`]))
    .filter(Boolean)
    .join('/');
});

/** Equal for the writes of one party. A Helm release is one whoever runs it, and so are a user's runs of a tool in any pod. */
export function partyOf(write: AuditEvent): string {
  const { client } = write;
  const program = programOf(client);
  if (program === 'helm') return `helm\0${releaseOf(write)}`;
  return stopsOnError(client) ? programKey(client) : clientKey(client);
}

/** Where the log does not show the release of a write by Helm, it may be that of any other. */
export function sameParty(a: AuditEvent, b: AuditEvent): boolean {
  const bothHelm = programOf(a.client) === 'helm' && programOf(b.client) === 'helm';
  return partyOf(a) === partyOf(b) || (bothHelm && (releaseOf(a) === '' || releaseOf(b) === ''));
}
