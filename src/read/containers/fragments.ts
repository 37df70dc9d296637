import { FLAWS } from '../../audit/flaw.js';
import { RECORD_BYTES } from '../../audit/limits.js';
import type { Container, JsonOutput, OnDamage } from './container.js';
import { type LineReader, rewriteLines } from './lines.js';

/** A line of a container runtime's log. The runtime cuts long output into fragments, separately for each stream. */
interface Fragment {
  stream: string;
  before: string;
  content: string;
  after: string;
  last: boolean;
}

interface JoinedLine {
  line: number;
  text: string;
  done: boolean;
}

function joinFragments(
  read: (text: string) => Fragment | undefined,
  output: JsonOutput,
  onDamage: OnDamage,
): LineReader {
  const open = new Map<string, JoinedLine>();
  /** Output stays in line order, so whole lines wait here behind one that is still being joined. */
  const waiting: JoinedLine[] = [];
  let held = 0;
  const release = (all: boolean) => {
    const count = all ? -1 : waiting.findIndex((joined) => !joined.done);
    for (const { line, text } of waiting.splice(0, count < 0 ? waiting.length : count)) output.add(line, text);
    if (waiting.length === 0) held = 0;
  };
  return {
    line(text, line) {
      const fragment = read(text) ?? { stream: '', before: '', content: text, after: '', last: true };
      let joined = open.get(fragment.stream);
      if (!joined) {
        joined = { line, text: fragment.before, done: false };
        waiting.push(joined);
      }
      joined.text += fragment.last ? fragment.content + fragment.after : fragment.content;
      joined.done = fragment.last;
      if (fragment.last) open.delete(fragment.stream);
      else open.set(fragment.stream, joined);
      held += text.length + 1;
      if (held > RECORD_BYTES) {
        for (const oversized of open.values()) {
          onDamage(oversized.line, FLAWS.oversized, oversized.text);
          oversized.text = '';
          oversized.done = true;
        }
        open.clear();
      }
      release(false);
    },
    end: () => release(true),
  };
}

function fragmented(name: string, signature: RegExp, read: (text: string) => Fragment | undefined): Container {
  return {
    name,
    fits: (head) => signature.test(head),
    toJson: (bytes, onDamage) => rewriteLines(bytes, onDamage, (output) => joinFragments(read, output, onDamage)),
  };
}

const CRI_PREFIX = /^\d{4}-\d\d-\d\dT\S{8,30} (stdout|stderr) ([FP]) /m;

export const cri = fragmented('CRI log', CRI_PREFIX, (text) => {
  const [before, stream = '', tag] = CRI_PREFIX.exec(text.slice(0, 64)) ?? [];
  if (before === undefined) return undefined;
  return { stream, before, content: text.slice(before.length), after: '', last: tag === 'F' };
});

const DOCKER_START = '{"log":"';
const DOCKER_FRAGMENT_BYTES = 16_384;

export const docker = fragmented('Docker log', /^\{"log":".*\\n","stream":"std(out|err)"/m, (text) => {
  const end = text.lastIndexOf('","stream":"');
  if (!text.startsWith(DOCKER_START) || end < 0) return undefined;
  const content = text.slice(DOCKER_START.length, end);
  const after = text.slice(end);
  const endsLine = /(?:^|[^\\])(?:\\\\)*\\n$/.test(content.slice(-16));
  const last = endsLine || content.length < DOCKER_FRAGMENT_BYTES;
  return { stream: after.includes('"stderr"') ? 'stderr' : 'stdout', before: DOCKER_START, content, after, last };
});
