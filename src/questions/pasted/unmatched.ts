/** Describes a pasted error that no request fits, without quoting the text, which may hold secrets. */

import { groupBy } from '../../audit/collections.js';
import { kindOf } from '../../audit/kinds.js';
import type { ExaminedLog } from '../../report/examined-log.js';
import { GAP_WORDING } from '../../report/gaps.js';
import { digits, listed } from '../../text/counts.js';
import { isResourceOf } from './matching.js';
import type { PrintedError } from './text.js';

/** "lines 3 and 9 of the text" */
function describePlaces(errors: readonly PrintedError[]): string {
  const texts = [...groupBy(errors, ({ place }) => place.text)].map(([text, own]) => {
    const lines = [...new Set(own.map(({ place }) => String(place.line)))];
    return `${lines.length > 1 ? 'lines' : 'line'} ${listed(lines)} of ${text ? `text ${digits(text)}` : 'the text'}`;
  });
  return listed(texts);
}

/** What looks like a name may be a credential, so an object is named only from a record of the log. */
export function subjectsFor(logs: readonly ExaminedLog[]): (same: PrintedError[]) => string {
  const objects = logs.flatMap(({ log, unmask }) =>
    [...new Set(log.events.map(({ object }) => object))].map((shown) => ({ shown, name: unmask(shown).name })),
  );
  const byName = groupBy(objects, ({ name }): string | undefined => name);
  return (same) => {
    const { message, name, resource } = same[0] as PrintedError;
    const object = byName.get(name)?.find(({ shown }) => resource && isResourceOf(resource, shown))?.shown;
    return `${message?.label ?? 'An audit ID'}${object ? ` on ${kindOf(object)} ${object.name}` : ''}, at ${describePlaces(same)}`;
  };
}

const anyOf = (resource: string) => ({ group: '', resource, namespace: '', name: '' });

/** Why a log may lack an error that did happen in its time, each as a clause about the log. */
export function limitsFor({ coverage, log }: ExaminedLog): (error: PrintedError) => string[] {
  const extents = [...coverage.extents];
  const resources = [...new Set(extents.flatMap(([, { logged = [] }]) => logged.map(({ resource }) => resource)))];
  const general = [
    ...new Set(coverage.gaps.map(({ kind }) => GAP_WORDING[kind].brief)),
    coverage.survey.slices.length > 0 && "it is evidence or a query's result, which keeps only some requests",
  ];
  const bare = log.events.some(({ failure }) => failure && !failure.messageLogged);
  return ({ message, resource: printed }) => {
    // The survey does not keep a resource's group, so the resource may end any part of the text between dots.
    const parts = printed?.split('.').reverse() ?? [];
    const [resource] = parts.flatMap((part) => resources.filter((one) => isResourceOf(part, anyOf(one))));
    const mayBeRead = !message || message.readsFrom !== undefined;
    const unread = extents.some(([cluster, { reads }]) =>
      resource ? !coverage.readsLogged({ ...anyOf(resource), ...(cluster && { cluster }) }) : !reads,
    );
    return [
      ...general,
      mayBeRead && unread && `it has no reads${resource ? ` of ${resource}` : ''}`,
      printed !== undefined && !resource && resources.length > 0 && 'it has no request on that kind of object',
      message !== undefined && bare && 'some of its failures have no message',
    ].filter((limit) => limit !== false);
  };
}
