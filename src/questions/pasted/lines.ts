/** Strips what terminals and CI logs add to a server's message: colours, escapes, prefixes and boxes. */
import { stripVTControlCharacters } from 'node:util';
import { MILLISECOND, SECOND } from '../../text/time.js';

export interface PastedTime {
  /** In microseconds, read as UTC if it has no zone, and on the epoch's first day if it has no date. */
  time: number;
  /** How much later it may really have been, since it is cut to whole seconds or the like. */
  precision: number;
  /** Whether it has a date and a zone, and is known to be when the line was printed or the response sent. */
  certain: boolean;
}

export interface PastedLine {
  text: string;
  /** Before it was cleaned. */
  raw: string;
  /** From 1. The parts of a line that holds an escaped text share it. */
  number: number;
}

const ANY_TIME =
  /(?:(\d{4})[-/](\d\d)[-/](\d\d)[T ])?(?<![\d:])(\d\d:\d\d:\d\d)(?:[.,](\d+))?(?: ?(Z|UTC|[+-]\d\d:?\d\d)\b)?/;
/** A CI runner stamps each line, also in the middle of a message, and Terraform draws a box around it. */
const PREFIX = new RegExp(`^(?:(?:[^\\t]*\\t){0,2}\\[?${ANY_TIME.source}\\]?)?[\\s│|>]*`);
const QUOTE = /\\+u0022|&quot;|&#(?:34|x22);|[“”]/g;
const HTTP_DATE = /\d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT/;
const EPOCH_SECONDS = /"ts":(\d{10}(?:\.\d+)?)/;
const OWN_TIME = /^(?:[^\t]*\t){0,2}\[?$|\b(?:ts|time|timestamp)"?[=:] ?"?$/;

export function linesOf(pasted: string): PastedLine[] {
  return stripVTControlCharacters(pasted)
    .split(/\r\n?|\n/)
    .flatMap((raw, at) =>
      raw
        .replace(PREFIX, '')
        .replace(/\\+/g, '\\')
        .replace(QUOTE, '"')
        .split(/\\n| && /)
        .map((text) => ({
          text: text.replace(/\\t/g, ' ').replaceAll('\\', '').replace(/"+/g, '"'),
          raw,
          number: at + 1,
        })),
    );
}

export function timeIn({ raw }: PastedLine): PastedTime | undefined {
  const answered = Date.parse(HTTP_DATE.exec(raw)?.[0] ?? '');
  if (answered) return { time: answered * MILLISECOND, precision: SECOND, certain: true };
  const epoch = EPOCH_SECONDS.exec(raw)?.[1];
  if (epoch) return { time: Number(epoch) * SECOND, precision: SECOND, certain: true };
  const found = ANY_TIME.exec(raw);
  if (!found) return undefined;
  const [, year = '1970', month = '01', day = '01', clock, fraction, zone] = found;
  const offset = /\d/.test(zone ?? '') ? zone : 'Z';
  const time = Date.parse(`${year}-${month}-${day}T${clock}.${fraction ?? 0}${offset}`) * MILLISECOND;
  const certain = Boolean(found[1] && zone) && OWN_TIME.test(raw.slice(0, found.index));
  return Number.isNaN(time) ? undefined : { time, precision: fraction ? MILLISECOND : SECOND, certain };
}

/** kubectl and Terraform also list what went well, which says nothing of what failed. */
const SUCCESS =
  / (?:created|configured|unchanged|serverside-applied|deleted)\s*$|: (?:Creation|Modifications) complete/;

/** Whatever may be the name of an object or a namespace. */
export function wordsIn(lines: readonly PastedLine[]): Set<string> {
  const words = new Set<string>();
  for (const { text } of lines) {
    if (SUCCESS.test(text)) continue;
    for (const [word] of text.matchAll(/[\w.-]+/g)) for (const part of [word, ...word.split('.')]) words.add(part);
  }
  return words;
}

/** The names of the objects that kubectl says it wrote. */
export function writtenIn(lines: readonly PastedLine[]): string[] {
  return lines.flatMap(({ text }) => (SUCCESS.test(text) ? (/^[a-z.\d]+\/([\w.:-]+) /.exec(text)?.[1] ?? []) : []));
}
