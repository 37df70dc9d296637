/** Runs a statement on a Trino server, and follows its pages to the end of the result. */
import { KubemortemError } from '../audit/error.js';
import { fields, integer, list, text } from '../records/json.js';
import type { TrinoAccess } from './trino-http.js';

export interface EngineProgress {
  /** Trino's own word, such as QUEUED or RUNNING. */
  state: string;
  /** From 0 to 1. Not known until the engine has listed every file. */
  done: number | undefined;
  bytesScanned: number;
  rowsReturned: number;
  /** In the last call, however the query ended. */
  finished: boolean;
}

export interface TrinoServer extends TrinoAccess {
  onProgress?: ((progress: EngineProgress) => void) | undefined;
}

/** A query that Trino took, and then failed. */
export class QueryFailed extends KubemortemError {
  /** Trino's name for the error, such as COLUMN_NOT_FOUND. */
  readonly kind: string;

  constructor(kind: string, message: string, hint: string) {
    super(message, hint);
    this.kind = kind;
  }
}

const NO_TABLE = 'Give --table as CATALOG.SCHEMA.TABLE; SHOW TABLES FROM CATALOG.SCHEMA lists them.';
const NARROW = 'Take a shorter time with --since and --until; docs/engines.md says what a query needs.';
const HINTS: [kind: RegExp, hint: string][] = [
  [/^((TABLE|SCHEMA|CATALOG)_NOT_FOUND|MISSING_(SCHEMA|CATALOG)_NAME)$/, NO_TABLE],
  [/^(COLUMN_NOT_FOUND|TYPE_MISMATCH|FUNCTION_NOT_FOUND)$/, 'docs/engines.md has the layouts that are read.'],
  [/^PERMISSION_DENIED$/, 'Ask for SELECT on the table, or set TRINO_USER to someone who has it.'],
  [/^EXCEEDED_/, NARROW],
];

/** The rows, a page at a time. It ends only when the result is whole, and cancels a query that it leaves unfinished. */
export async function* pagesOf(server: TrinoServer, statement: string): AsyncGenerator<unknown[][]> {
  // Loaded here, so that a run on files does not wait for an HTTP client.
  const { TrinoHttp } = await import('./trino-http.js');
  const http = new TrinoHttp(server);
  let progress: EngineProgress = { state: '', done: undefined, bytesScanned: 0, rowsReturned: 0, finished: false };
  let next: URL | undefined;
  try {
    do {
      const { id, nextUri, error, stats, data } = fields(await (next ? http.next(next) : http.start(statement)));
      if (typeof id !== 'string' || (nextUri && !URL.canParse(text(nextUri)))) {
        throw new KubemortemError(
          `the answer from ${http.place} is not one of Trino's`,
          "Check that this is the coordinator's address, and that no login page stands before it.",
        );
      }
      next = nextUri ? new URL(text(nextUri)) : undefined;
      if (error) {
        const kind = text(fields(error).errorName);
        const said = http.quote(text(fields(error).message)).replace(/^line \d+:\d+: /, '');
        const when = progress.rowsReturned > 0 ? ' before its result was whole' : '';
        const hint =
          HINTS.find(([kinds]) => kinds.test(kind))?.[1] ?? `Trino's own page has more on query ${http.quote(id)}.`;
        throw new QueryFailed(kind, `Trino failed the query${when}: ${said}`, hint);
      }
      const rows = list(data).map(list);
      const { state, progressPercentage, physicalInputBytes } = fields(stats);
      progress = {
        state: text(state),
        done: typeof progressPercentage === 'number' ? progressPercentage / 100 : undefined,
        bytesScanned: integer(physicalInputBytes),
        rowsReturned: progress.rowsReturned + rows.length,
        finished: false,
      };
      server.onProgress?.(progress);
      if (rows.length > 0) yield rows;
    } while (next);
  } finally {
    await http.close(next);
    server.onProgress?.({ ...progress, finished: true });
  }
}

export async function rowsOf(server: TrinoServer, statement: string): Promise<unknown[][]> {
  const rows: unknown[][] = [];
  for await (const page of pagesOf(server, statement)) rows.push(...page);
  return rows;
}
