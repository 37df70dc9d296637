// The kernel may leave any value to the grammar. Where it does answer, it must answer as the grammar would.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { INCOMPLETE, UNKNOWN } from '../src/index/kernel/slots.ts';
import { Kernel } from '../src/index/kernel.ts';
import { checkGrammar } from '../src/read/framing/grammar.ts';

const RUNS = { seed: 8, numRuns: 1500, endOnFailure: true };
// One for all, so that each value meets what the last ones have taught it.
const kernel = Kernel.borrow();
afterAll(() => kernel.release());

function skim(text, limit = Buffer.byteLength(text)) {
  kernel.window(Buffer.byteLength(text)).write(text);
  const end = kernel.skim(0, limit);
  return end < 0 ? end : { end, lines: kernel.lines };
}

const strings = fc.string({ unit: fc.constantFrom(...'"\\{}[],: \né', 'x'.repeat(13)), maxLength: 12 });
const keys = fc.oneof(fc.constantFrom('objectRef', 'name', 'names', 'protoPayload', 'status', 'k'.repeat(40)), strings);
const { object: objects } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 5 }, strings, fc.integer(), fc.constantFrom(true, null, 0.5), tie('object'), tie('list')),
  list: fc.array(tie('value'), { maxLength: 4 }),
  object: fc.dictionary(keys, tie('value'), { maxKeys: 5 }),
}));
const texts = fc
  .tuple(objects, fc.constantFrom('', ' ', '\t', ' '.repeat(10)), fc.constantFrom('\n', '\r\n', '\n\n'))
  .map(([value, indent, lineEnd]) => JSON.stringify(value, undefined, indent).replaceAll('\n', lineEnd));
const following = fc.constantFrom('', '\n{"name":"x"}\n', '"]}\n"', '}}}');

test('an object ends where it does, in any layout and whatever follows it', () => {
  fc.assert(
    fc.property(texts, following, (text, after) => {
      expect(skim(text + after)).toEqual({ end: Buffer.byteLength(text), lines: text.split('\n').length - 1 });
    }),
    RUNS,
  );
});

test('its start is incomplete, whatever stands behind the limit', () => {
  fc.assert(
    fc.property(texts, fc.nat(), following, (text, cut, after) => {
      const start = [...text].slice(0, 1 + (cut % (text.length - 1))).join('');
      expect(skim(start + after, Buffer.byteLength(start))).toBe(INCOMPLETE);
      expect(skim(text, Buffer.byteLength(start))).toBe(INCOMPLETE);
    }),
    RUNS,
  );
});

test('after a change that leaves a whole value, it finds that or none', () => {
  let answered = 0;
  fc.assert(
    fc.property(texts, fc.nat(), fc.nat(2), fc.constantFrom(...'"\\{}[], \n1', ''), (text, place, removed, added) => {
      const at = 1 + (place % (text.length - 1));
      const changed = text.slice(0, at) + added + text.slice(at + removed);
      const { status, end, lines } = checkGrammar(Buffer.from(changed), 0, Buffer.byteLength(changed));
      const found = skim(changed);
      if (status !== 'whole' || found === UNKNOWN) return;
      expect(found).toEqual({ end, lines });
      answered++;
    }),
    RUNS,
  );
  expect(answered).toBeGreaterThan(RUNS.numRuns / 10);
});

test.each([
  ['a line end in a key', '{"na\nme":1}'],
  ['a line end in a string', '{"name":"a\nb"}'],
  ['one after a backslash', '{"name":"a\\\nb"}'],
  ['one deep in a body', `{"body":[{"a":"${'x'.repeat(99)}\n"}]}`],
  ['zeros in a string', '{"name":"a\0\0b"}'],
  ['zeros in a key', '{"na\0me":1}'],
  ['zeros in a string of a body', `{"body":["${'x'.repeat(99)}\0"]}`],
  ['zeros between the values of a body', '{"body":[1,\0\0 2]}'],
  ['a number that runs into the next record', '{"code":2{"kind":"Event"}}'],
  ['a missing comma', '{"a":"b""c":"d"}'],
  ['a missing value', '{"a":,"c":"d"}'],
  ['the wrong bracket', '{"body":[1}}'],
  ['nesting past the limit', `{"body":${'['.repeat(1000)}${']'.repeat(1000)}}`],
  ['a wrapper around a list', '{"items":[{"a":1}]}'],
])('%s is left to the grammar', (_, text) => expect(skim(text)).toBe(UNKNOWN));
