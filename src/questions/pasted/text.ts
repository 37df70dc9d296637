/** Finds the API errors in what a client printed. Such a text may hold secrets, so none of it is ever shown. */
import { firstAfter } from '../../audit/collections.js';
import { KubemortemError } from '../../audit/error.js';
import { TEXT_BYTES } from '../../audit/limits.js';
import type { ProgramID } from '../../audit/programs.js';
import { digits } from '../../text/counts.js';
import { linesOf, type PastedLine, type PastedTime, timeIn, wordsIn, writtenIn } from './lines.js';
import { MESSAGES, type Message } from './messages.js';

/** What the text says outright of one error, and what stands around it. */
export interface PrintedError {
  /** Absent for an audit ID that stands alone. */
  message: Message | undefined;
  /** Both count from 1. `text` is absent where there is only one. */
  place: { text: number | undefined; line: number };
  /** Text that ends in the object's resource or kind. */
  resource: string | undefined;
  namespace: string | undefined;
  name: string | undefined;
  port: string | undefined;
  quota: string | undefined;
  /** `labelled` ones follow "Audit-Id". Any other UUID may be one. */
  ids: { id: string; labelled: boolean }[];
  time: PastedTime | undefined;
  program: ProgramID | undefined;
  /** For an error that names no object: the last one that the same run wrote. */
  sibling: string | undefined;
  /** On its own line, on the lines around it, and in the whole text. */
  words: { own: Set<string>; near(): Set<string>; all: Set<string> };
}

interface FoundMessage {
  message: Message | undefined;
  /** The indexes of its first and last line. */
  at: number;
  last: number;
  parts: Record<string, string | undefined>;
  ids: PrintedError['ids'];
}

// It is stated in docs/cli.md.
const PASTED_ERRORS = 5000;

const NEAR_LINES = 8;
/** kubectl prints all its errors after all its successes. */
const SIBLING_LINES = 30;
const MESSAGE_END = /^"?:(theobject|provided)/;
const AUDIT_ID = /(audit-?id\W{1,8})?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})/gi;

/** How Helm, kubectl and the Java clients name the object that the server's message leaves out. */
const OBJECTS = [
  /object (?<namespace>[\w.-]*)\/(?<name>[\w.:-]+) \S* ?Kind=/,
  /Name: "(?<name>[\w.:-]+)", Namespace: "(?<namespace>[\w.-]*)/,
  /cannot patch "(?<name>[\w.:-]+)" with kind/,
  /\/v\d\w*\/namespaces\/(?<namespace>[\w-]+)\/(?<resource>[a-z]+)(?:\/(?<name>[\w.:-]*\w))?/,
];

const PROGRAMS: [ProgramID, RegExp][] = [
  ['helm', /(INSTALLATION|UPGRADE) FAILED|create: failed to create/],
  ['kubectl', /^Error from server \(\w+\): error when/],
  ['python', /ApiException|FailToCreateError|HTTP response body/],
  ['fabric8', /Failure executing: /],
];

function messagesIn(lines: readonly PastedLine[]): FoundMessage[] {
  const squeezed = lines.map(({ text }) => text.replace(/\s+/g, ''));
  const starts = [0];
  for (const { length } of squeezed) starts.push((starts.at(-1) as number) + length);
  const text = squeezed.join('');
  const lineStarts = starts.slice(0, -1);
  const lineAt = (offset: number) => firstAfter(lineStarts, offset, (start) => start) - 1;
  const found: FoundMessage[] = [];
  const taken = new Set<number>();
  for (const message of MESSAGES) {
    for (const { 0: match, index, groups } of text.matchAll(message.pattern)) {
      const [at, last] = [lineAt(index), lineAt(index + match.length - 1)];
      if (message.fragment && (taken.has(at) || taken.has(last))) continue;
      const quote = groups?.name && index + match.indexOf('"');
      const resource = quote ? text.slice(Math.max(0, quote - 320), quote).toLowerCase() : undefined;
      found.push({ message, at, last, parts: { ...groups, resource }, ids: [] });
      // A wrap may have put the message's last words, which are a fragment by themselves, on the next line.
      const end = MESSAGE_END.test(text.slice(index + match.length, index + match.length + 20))
        ? lineAt(index + match.length + 20)
        : last;
      for (let line = at; line <= end; line++) taken.add(line);
    }
  }
  found.sort((a, b) => a.at - b.at);
  const definite = found.filter(({ message }) => !(message?.fragment && message.vague));
  for (const { 1: label, 2: id = '', index } of text.matchAll(AUDIT_ID)) {
    const at = lineAt(index);
    const next = firstAfter(definite, at - 1, (one) => one.at);
    const distance = (one: FoundMessage) => Math.abs(one.at - at);
    const [owner] = [definite[next], definite[next - 1]]
      .filter((one): one is FoundMessage => one !== undefined && distance(one) <= NEAR_LINES)
      .sort((a, b) => distance(a) - distance(b));
    const ids = [{ id, labelled: label !== undefined }];
    if (owner) owner.ids.push(...ids);
    else found.push({ message: undefined, at, last: at, parts: {}, ids });
  }
  return found;
}

function errorsIn(pasted: string, text: number | undefined): PrintedError[] {
  const lines = linesOf(pasted);
  const found = messagesIn(lines);
  if (found.filter(({ message }) => message && !message.vague).length > PASTED_ERRORS)
    throw new KubemortemError(`the text holds over ${digits(PASTED_ERRORS)} errors`, 'Give the part that matters.');
  const all = wordsIn(lines);
  const definite = new Set(found.flatMap(({ at, last, message }) => (message && !message.vague ? [at, last] : [])));
  return found.map(({ message, at, last, parts, ids }): PrintedError => {
    const own = lines.slice(at, last + 1);
    const lead = lines.slice(at === 0 || definite.has(at - 1) ? at : at - 1, at + 1).map(({ text }) => text);
    const object = OBJECTS.map((pattern) => pattern.exec(lead.join(' '))?.groups).find(Boolean);
    const agrees = !parts.name || parts.name === (object?.name ?? parts.name);
    const around = [0, -1, -2, -3, 1, 2, 3].flatMap((step) => lines[at + step] ?? []);
    return {
      message,
      place: { text, line: (lines[at] as PastedLine).number },
      resource: parts.resource ?? object?.resource,
      namespace: agrees ? object?.namespace || undefined : undefined,
      name: parts.name ?? object?.name,
      port: parts.port ?? parts.bare,
      quota: parts.quota,
      ids,
      sibling:
        message?.vague || parts.name || object?.name
          ? undefined
          : writtenIn(lines.slice(Math.max(0, at - SIBLING_LINES), at)).at(-1),
      time: around.map(timeIn).find(Boolean),
      program: PROGRAMS.find(([, pattern]) => lead.some((text) => pattern.test(text)))?.[0],
      words: {
        own: wordsIn(own),
        near: () => wordsIn(lines.slice(Math.max(0, at - NEAR_LINES), last + NEAR_LINES)),
        all,
      },
    };
  });
}

export function parsePasted(texts: readonly string[]): PrintedError[] {
  if (!Array.isArray(texts) || !texts.every((text) => typeof text === 'string'))
    throw new KubemortemError('errors is not a list of texts', 'Give an array of strings.');
  if (texts.some(({ length }) => length > TEXT_BYTES))
    throw new KubemortemError(
      `the text with the errors is over ${TEXT_BYTES >> 20} MiB`,
      'Give the part that matters.',
    );
  return texts.flatMap((text, at) => errorsIn(text, texts.length > 1 ? at + 1 : undefined));
}
