import { clientKey } from '../../audit/client.js';
import { computedOnce } from '../../audit/collections.js';
import { type AuditEvent, changesState, succeeded } from '../../audit/event.js';
import { objectKey } from '../../audit/object.js';
import type { Step } from '../../report/types.js';
import { toTimestamp } from '../../text/time.js';

interface FoldedStep {
  step: Step;
  last: AuditEvent;
}

const changedObject = (event: AuditEvent) => changesState(event.verb) && succeeded(event) && !event.dryRun;

/** Requests with one key are repeats. Each successful write has a new resourceVersion, so only a refused write's counts. */
function repeatKeyOf(event: AuditEvent, step: Step): string {
  const { client, verb, subresource, code, dryRun, failure, resourceVersion } = event;
  const answer = failure
    ? [failure.cause, failure.claim, resourceVersion]
    : [event.body?.held, event.body?.terminating];
  return JSON.stringify([clientKey(client), verb, subresource, code, dryRun, answer, step.changes]);
}

/**
 * Folds a request into an earlier one like it, unless its object changed in between or more than `window` passed.
 * `events` are in time order, and `steps` are theirs. The audit ID `keptApart` is never folded.
 */
export function foldRepeats(
  events: readonly AuditEvent[],
  steps: readonly Step[],
  window: number,
  keptApart?: string,
): Step[] {
  const open = new Map<string, Map<string, FoldedStep>>();
  const lastChanges = new Map<string, string>();
  return events.flatMap((event, at) => {
    const step = steps[at] as Step;
    const object = objectKey(event.object);
    const lines = computedOnce(open, object, () => new Map());
    const key = event.auditID === keptApart ? '' : repeatKeyOf(event, step);
    const line = lines.get(key);
    if (line && event.start - line.last.end <= window) {
      line.step.repeats = { count: (line.step.repeats?.count ?? 1) + 1, until: toTimestamp(event.start) };
      line.last = event;
      return [];
    }
    // A write that lands after a refusal must show after it.
    if (event.failure) lines.delete(lastChanges.get(object) ?? '');
    if (changedObject(event) || event.auditID === keptApart) {
      lines.clear();
      lastChanges.set(object, key);
    }
    lines.set(key, { step, last: event });
    return [step];
  });
}
