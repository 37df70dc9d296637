import type { Input as FileInput } from '../read/inputs/input.js';
import type { BigQueryLayout } from '../sql/bigquery-table.js';
import type { TrinoTable } from '../sql/index.js';

/** A path to a file, folder or archive, `-` for standard input, a stream of bytes, or a table in Trino. */
export type Input = FileInput | TrinoTable;

export function isTable(input: Input | undefined): input is TrinoTable {
  return typeof input === 'object' && input !== null && 'trino' in input;
}

/** The ways that each engine's tables can hold a log. */
export const LAYOUTS = {
  trino: ['lines', 'columns'],
  athena: ['lines', 'columns'],
  bigquery: ['sink', 'log-analytics'],
} as const satisfies Record<string, ('lines' | 'columns' | BigQueryLayout)[]>;

export type Engine = keyof typeof LAYOUTS;
