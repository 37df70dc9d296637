/** Advice that depends on which program the client is. */

import { shortName } from '../../audit/client.js';
import type { AuditEvent } from '../../audit/event.js';
import type { ObjectRef } from '../../audit/object.js';
import { isOlderThan, programOf } from '../../audit/programs.js';

/** Where Helm keeps a revision of a release, which it writes with other code than a chart's objects. */
export function isHelmRelease({ name }: ObjectRef): boolean {
  return name.startsWith('sh.helm.release.v1.');
}

/** How to get the write sent once more. Only a tool has a command to run again, and "helm install" refuses to be. */
export function sendAgain({ client, verb }: AuditEvent): string {
  // An update carries the whole object, so the old one would undo what was written since.
  const afresh = verb === 'update' ? ', from a fresh copy of the object' : '';
  switch (programOf(client)) {
    case 'kubectl':
      return `run the kubectl command again${afresh}`;
    case 'helm':
      return 'deploy the release again with "helm upgrade --install"';
    case 'terraform':
      return 'apply the configuration again';
    case 'flux':
      return 'wait for the next pass of Flux, or start it with "flux reconcile"';
    case 'argo-cd':
      return 'sync the Application again';
    default:
      return `have ${shortName(client)} send the write again${afresh}`;
  }
}

/** What to do about a create that failed because the object is there, where sending it again would fail again. */
export function adopt(write: AuditEvent): string | undefined {
  const program = programOf(write.client);
  if (program === 'terraform') {
    return 'This client is Terraform, and the object is not in its state, so applying again would fail again. If someone else manages it, read it as a data source. Import it only if nobody does, and read the plan before applying. See whose it is:';
  }
  if (program !== 'helm' || isHelmRelease(write.object)) return undefined;
  const move =
    isOlderThan(write.client, [3, 17]) === false
      ? ' Use --take-ownership only if that one is to give it up for good.'
      : '';
  return `Helm will not take over an object of another release${move && ' by itself'}, so leave it out of the chart that was refused, and keep it in the one that made it.${move} See whose it is:`;
}

export function capitalised(sentence: string): string {
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

/** The same words for each client that a kopf operator's handlers may write with. */
export function forKopf(advice: string): Record<'kopf' | 'python' | 'kr8s', string> {
  const maybe = `If this is a kopf operator, ${advice}`;
  return { kopf: `This client is kopf: ${advice}`, python: maybe, kr8s: maybe };
}
