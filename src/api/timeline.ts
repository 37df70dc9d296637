import type { Subject } from '../questions/timeline/index.js';
import type { Timeline } from '../report/types.js';
import type { Input } from './input.js';
import { checkRequest, forOneCall, type Options } from './options.js';
import { examineLog, reportLog, withLog } from './report-on.js';

export interface TimelineOptions extends Options {
  /** Show repeats of a request as one step, with their count in `repeats`. */
  foldRepeats?: boolean | undefined;
}

/** Every request on an object or a node port, of a user or in a namespace, whether or not a rule fired. */
export async function timeline(
  inputs: Input | readonly Input[],
  subject: Subject,
  options: TimelineOptions = {},
): Promise<Timeline> {
  const { fetchSubject, selectionOf, timelineOf } = await import('../questions/timeline/index.js');
  const selection = selectionOf(subject);
  const { user, namespace } = subject;
  const narrowed = forOneCall({ ...options, user: user ?? options.user, namespace: namespace ?? options.namespace });
  const all = await checkRequest(inputs, narrowed);
  const examination = await withLog(
    all,
    options,
    (log) => examineLog(log, narrowed, () => fetchSubject(log, subject, options)),
    selection,
  );
  return timelineOf(subject, reportLog(examination, narrowed), narrowed);
}
