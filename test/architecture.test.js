import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, test } from 'vitest';
import { RULES } from '../src/rules/index.ts';
import { ROOT } from './support/logs.js';

const LAYERS =
  'text audit records plan read index excerpt sql history coverage rules findings report questions live render api index.ts cli'.split(
    ' ',
  );
const layerOf = (path) => path.split('/')[0];

const files = readdirSync(join(ROOT, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll(sep, '/'));

/** The files of src that one imports or exports from, also lazily or only for types. */
function importsOf(file) {
  const paths = readFileSync(join(ROOT, 'src', file), 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g);
  return [...new Set([...paths].map(([, path]) => posix.join(posix.dirname(file), path).replace(/(\.js)?$/, '.ts')))];
}

const graph = new Map(files.map((file) => [file, importsOf(file)]));
const imports = [...graph].flatMap(([file, targets]) => targets.map((target) => [file, target]));
const importsWhere = (test) => imports.filter((pair) => test(...pair)).map((pair) => pair.join(' -> '));

/** One circle for each import that leads back to a file on the way to it. */
function circlesIn(graph) {
  const seen = new Set();
  const visit = (file, way) => {
    if (way.includes(file)) return [[...way.slice(way.indexOf(file)), file].join(' -> ')];
    if (seen.has(file)) return [];
    seen.add(file);
    return graph.get(file).flatMap((target) => visit(target, [...way, file]));
  };
  return [...graph.keys()].flatMap((file) => visit(file, []));
}

test('the imports are found, and each leads to a file of src', () => {
  expect(imports.length).toBeGreaterThan(files.length);
  expect(importsWhere((_, target) => !graph.has(target))).toEqual([]);
});

test('every folder has a place in the order', () => {
  expect([...new Set(files.map(layerOf))].sort()).toEqual(LAYERS.toSorted());
});

test('each folder imports only from those before it', () => {
  const rank = (path) => LAYERS.indexOf(layerOf(path));
  expect(importsWhere((file, target) => rank(target) > rank(file))).toEqual([]);
});

test('no files import each other in a circle', () => {
  expect(circlesIn(new Map(Object.entries({ a: ['b', 'c'], b: ['c'], c: ['a'] })))).toEqual(['a -> b -> c -> a']);
  expect(circlesIn(graph)).toEqual([]);
});

test('the top of rules/ holds one file for each rule, and the index', () => {
  const expected = ['index', ...RULES.map(({ id }) => id)].map((name) => `rules/${name}.ts`);
  expect(files.filter((file) => posix.dirname(file) === 'rules').sort()).toEqual(expected.sort());
});

test('a question is reached only through its index', () => {
  const inside = /^questions\/(pasted|baseline|runs|timeline)\/(?!index\.ts)/;
  expect(importsWhere((file, target) => inside.test(target) && posix.dirname(file) !== posix.dirname(target))).toEqual(
    [],
  );
});
