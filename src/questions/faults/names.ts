/** Which parts of a name a program may have generated. Only their characters decide, never what they mean. */

/** A run of letters and digits. What stands between two parts is never generated. */
export const PART = /[a-z\d]+/gi;

/** Shorter runs of letters are too often abbreviations. */
const SHORTEST_RANDOM = 5;

export const hasDigit = (part: string) => /\d/.test(part);
export const isLong = (part: string) => part.length >= SHORTEST_RANDOM;

/** Kubernetes draws its suffixes from an alphabet with no vowels. */
export const looksGenerated = (part: string) => hasDigit(part) || (isLong(part) && !/[aeiouy]/i.test(part));

function alikeParts(a: string, b: string): boolean {
  if (a === b || (hasDigit(a) && hasDigit(b))) return true;
  return a.length === b.length && isLong(a) && (hasDigit(a) || hasDigit(b) || (looksGenerated(a) && looksGenerated(b)));
}

/** The name with `*` for each part that could be another in the next run. Names that are alike have one outline. */
export function outlineOf(name: string): string {
  return name.replace(PART, (part) => (hasDigit(part) || isLong(part) ? '*' : part));
}

/** Names with one shape are alike, and are alike to the same other names. */
export function shapeOf(name: string): string {
  return name.replace(PART, (part) => {
    if (!looksGenerated(part)) return part;
    return (hasDigit(part) ? '0' : 'x').repeat(isLong(part) ? part.length : 1);
  });
}

/** Whether each part in which two names differ was generated. */
export function alikeNames(a: string, b: string): boolean {
  if (a.replace(PART, 'x') !== b.replace(PART, 'x')) return false;
  const others = b.match(PART) ?? [];
  return (a.match(PART) ?? []).every((part, at) => alikeParts(part, others[at] as string));
}
