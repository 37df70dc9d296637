/** The few things that engines spell differently. Arguments are SQL, except those of `string` and `table`. */
export interface Dialect {
  /** The only way in which a value from outside reaches a statement. */
  string(value: string): string;
  text(number: string): string;
  /** A text as a JSON string, or an array of texts as a JSON array. */
  json(value: string): string;
  digest(text: string): string;
  quotient(dividend: string, divisor: number): string;
  /** Patterns keep to what RE2 and Java both know. */
  matches(text: string, pattern: RegExp): string;
  /** The pattern's one group in its first match, or null. */
  extract(text: string, pattern: RegExp): string;
  /** An array of the pattern's one group in every match. */
  extractAll(text: string, pattern: RegExp): string;
  /** One part of a path that is split at slashes. The first is 1. */
  segment(path: string, place: number): string;
  array(items: readonly string[]): string;
  series(first: string, last: string): string;
  /** A join that repeats each row for each item. */
  each(array: string, name: string): string;
  /** Whether to order the result. BigQuery sorts on one machine, and fails if the result is large. */
  sorts: boolean;
}

const sourceOf = ({ source, ignoreCase }: RegExp) => `${ignoreCase ? '(?i)' : ''}${source.replaceAll('\\/', '/')}`;

export const TRINO: Dialect = {
  string: (value) => `'${value.replaceAll("'", "''")}'`,
  text: (number) => `CAST(${number} AS VARCHAR)`,
  json: (value) => `json_format(CAST(${value} AS JSON))`,
  digest: (text) => `xxhash64(to_utf8(${text}))`,
  quotient: (dividend, divisor) => `(${dividend}) / ${divisor}`,
  matches: (text, pattern) => `regexp_like(${text}, ${TRINO.string(sourceOf(pattern))})`,
  extract: (text, pattern) => `regexp_extract(${text}, ${TRINO.string(sourceOf(pattern))}, 1)`,
  extractAll: (text, pattern) => `regexp_extract_all(${text}, ${TRINO.string(sourceOf(pattern))}, 1)`,
  segment: (path, place) => `split_part(${path}, '/', ${place})`,
  array: (items) => `ARRAY[${items.join(', ')}]`,
  series: (first, last) => `sequence(${first}, ${last})`,
  each: (array, name) => `CROSS JOIN UNNEST(${array}) AS each_${name} (${name})`,
  sorts: true,
};

/** JSON's escapes are BigQuery's too. */
export const escapedForBigQuery = (text: string) =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\"|['`]/g, (found) => (found === '\\"' ? '"' : `\\${found}`));

export const BIGQUERY: Dialect = {
  string: (value) => `'${escapedForBigQuery(value)}'`,
  text: (number) => `CAST(${number} AS STRING)`,
  json: (value) => `TO_JSON_STRING(${value})`,
  digest: (text) => `MD5(${text})`,
  quotient: (dividend, divisor) => `DIV((${dividend}), ${divisor})`,
  matches: (text, pattern) => `REGEXP_CONTAINS(${text}, ${BIGQUERY.string(sourceOf(pattern))})`,
  extract: (text, pattern) => `REGEXP_EXTRACT(${text}, ${BIGQUERY.string(sourceOf(pattern))})`,
  extractAll: (text, pattern) => `REGEXP_EXTRACT_ALL(${text}, ${BIGQUERY.string(sourceOf(pattern))})`,
  segment: (path, place) => `SPLIT(${path}, '/')[SAFE_OFFSET(${place - 1})]`,
  array: (items) => `[${items.join(', ')}]`,
  series: (first, last) => `GENERATE_ARRAY(${first}, ${last})`,
  each: (array, name) => `CROSS JOIN UNNEST(${array}) AS ${name}`,
  sorts: false,
};
