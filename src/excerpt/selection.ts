/** The requests that a question can look up, beyond those that the rules need. */
import { computedOnce, remembered } from '../audit/collections.js';
import { type AuditEvent, isAnswered, isWriteVerb } from '../audit/event.js';
import { isNamespace, keyAnywhere, type ObjectRef } from '../audit/object.js';
import { fitsResource, fitsUser, matchesGlob, passes } from '../audit/patterns.js';

/** Every part that is given must fit. The lists take `*`, and `!` before a pattern to leave out what fits it. */
export interface RequestPattern {
  user?: readonly string[] | undefined;
  /** A Namespace fits by its name. */
  namespace?: readonly string[] | undefined;
  resource?: readonly string[] | undefined;
  name?: readonly string[] | undefined;
  auditIDPrefix?: string | undefined;
  /** Only for files: an engine's query does not have it. */
  lowestCode?: number | undefined;
  from?: number | undefined;
  to?: number | undefined;
}

/** The requests that fit any of its parts, in every cluster. */
export interface Selection {
  /** Every answered request on these objects. An empty name stands for the deletecollections of that resource. */
  objects?: ObjectRef[];
  /**
   * Every write to each Service whose bodies ever show one of these node ports or cluster IPs, and every
   * deletecollection of Services.
   */
  claims?: string[];
  /** Every answered request that fits one of these, by the time at which it ended. */
  patterns?: RequestPattern[];
  /** Every write to a Namespace. */
  namespaceWrites?: boolean;
  /** Whether the events need their `content`. */
  content?: boolean;
}

/** Undefined where a name has a wildcard. A baseline can ask for thousands that have none. */
const literalNames = remembered(({ name }: RequestPattern) => ({
  names: name?.length && name.every((glob) => !/^!|\*/.test(glob)) ? new Set(name) : undefined,
}));

function fitsPattern(pattern: RequestPattern, { auditID, client, code, object, end }: AuditEvent): boolean {
  const { auditIDPrefix = '', lowestCode = 0, from = -Infinity, to = Infinity } = pattern;
  return (
    auditID.startsWith(auditIDPrefix) &&
    lowestCode <= code &&
    from <= end &&
    end <= to &&
    (literalNames(pattern).names?.has(object.name) ?? passes(pattern.name, (glob) => matchesGlob(glob, object.name))) &&
    passes(pattern.namespace, (glob) => matchesGlob(glob, isNamespace(object) ? object.name : object.namespace)) &&
    passes(pattern.user, (glob) => fitsUser(glob, client)) &&
    passes(pattern.resource, (glob) => fitsResource(glob, object))
  );
}

/** For all of a selection but its claims. */
export function selector(selection: Selection): (event: AuditEvent) => boolean {
  const { objects = [], patterns = [] } = selection;
  const named = new Map<string, Set<string>>();
  for (const object of objects) computedOnce(named, object.name, () => new Set()).add(keyAnywhere(object));
  return (event) => {
    const { object, verb } = event;
    if (!isAnswered(event)) return false;
    if (selection.namespaceWrites && isNamespace(object) && isWriteVerb(verb)) return true;
    const collective = verb === 'deletecollection';
    if ((object.name !== '' || collective) && named.get(object.name)?.has(keyAnywhere(object))) return true;
    return patterns.some((pattern) => fitsPattern(pattern, event));
  };
}
