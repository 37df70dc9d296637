/** These are shared with the requests, so there is nothing to save. */
const FROM_THE_LOG = new Set(['object', 'client', 'source', 'auditID', 'message']);

/** A string that was joined from parts keeps all of them in memory. Its copy through JSON is in one piece. */
function store(text: string, strings: Map<string, string>): string {
  const copy: string = JSON.parse(JSON.stringify(text));
  strings.set(copy, copy);
  return copy;
}

/** Findings repeat their advice and notes. In place, this makes equal strings one, and takes spare room from lists. */
export function compact<T>(value: T, strings: Map<string, string>): T {
  if (typeof value === 'string') return (strings.get(value) ?? store(value, strings)) as T;
  if (Array.isArray(value)) return value.map((item) => compact(item, strings)) as T;
  if (typeof value === 'object')
    for (const key in value) if (!FROM_THE_LOG.has(key)) value[key] = compact(value[key], strings);
  return value;
}
