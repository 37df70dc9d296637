import { expect, test } from 'vitest';
import { shownFields } from '../src/findings/values.ts';
import { wrap, wrapCommand } from '../src/render/text/wrap.ts';
import { shorten } from '../src/render/wording/safe-line.ts';
import { textEnd, textStart } from '../src/text/cut.ts';
import { inertJson } from '../src/text/escape.ts';

const TEXT = 'a😀😀b😀😀😀c😀😀';

test('a cut leaves out the character that it would split', () => {
  expect([0, 1, 2, 3, 4].map((length) => textStart('a😀b', length))).toEqual(['', 'a', 'a', 'a😀', 'a😀b']);
  expect([0, 1, 2, 3, 9].map((length) => textEnd('a😀b', length))).toEqual(['', 'b', 'b', '😀b', 'a😀b']);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])('lines of %i columns have whole characters', (width) => {
  const lines = [...wrap(TEXT, width), ...wrapCommand(TEXT, 0, width + 2), shorten(TEXT, width)];
  expect(lines.filter((line) => !line.isWellFormed())).toEqual([]);
  expect(wrap(TEXT, width).join('')).toBe(TEXT);
});

test('a long value ends in a whole character', () => {
  const value = '😀'.repeat(300);
  const field = { path: 'spec.text', value, json: JSON.stringify(value) };
  const [{ values }] = shownFields([{ path: field.path, values: [{ field }] }], { resource: 'things' }, true);
  expect(values[0].value).toMatch(/^"😀+…$/u);
});

test('half a character from a log does not reach JSON, and text that spells one stays', () => {
  expect(JSON.parse(inertJson({ '\ude00': ['a\ud83d', '\\ud83d', '\\\ud83d', '😀'] }))).toEqual({
    '\ufffd': ['a\ufffd', '\\ud83d', '\\\ufffd', '😀'],
  });
});
