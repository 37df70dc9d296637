import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { matchesGlob } from '../src/audit/patterns.ts';
import * as library from '../src/index.ts';
import { fileOf, kubemortem, ROOT } from './support/logs.js';
import { blocksOf, examplesOf, expectShown, read, readersFolder, runExample } from './support/manual.js';

const PAGES = ['README.md', 'fixtures/README.md'].concat(
  readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
);

// test/cluster/checks/provoke.js runs those that need a cluster.
const withoutCluster = (page) => examplesOf(page).filter(({ needsCluster }) => !needsCluster);

describe.each(PAGES.filter((page) => withoutCluster(page).length > 0))('%s', (page) => {
  const folder = readersFolder();
  test.each(withoutCluster(page))('$command prints what the page shows', (example) => {
    const { stdout, stderr } = runExample(example, folder);
    expect(stderr).toBe('');
    expectShown(stdout, example);
  });
});

test('the README links to every page, and to the walk-through first', () => {
  const listed = read('README.md').match(/(?<=^\| \[.*\]\()docs\/[a-z]+\.md/gm);
  expect(listed[0]).toBe('docs/walkthrough.md');
  expect(listed.sort()).toEqual(PAGES.filter((page) => dirname(page) === 'docs').sort());
});

test('every link within the project leads to a file and a heading', () => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, '')
      .replaceAll(' ', '-');
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].map(([, file, fragment]) => ({
      page,
      target: file ? join(dirname(page), file) : page,
      fragment,
    })),
  );
  const works = ({ target, fragment }) =>
    existsSync(join(ROOT, target)) &&
    (!fragment ||
      read(target)
        .match(/^#+ .*/gm)
        .map(anchor)
        .includes(fragment));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !works(link))).toEqual([]);
});

test('every option and every rule is in the manual', () => {
  const undocumented = (commands, page) =>
    commands
      .flatMap((command) => kubemortem([command, '--help']).stdout.match(/--[a-z-]+/g))
      .filter((flag) => flag !== '--help' && !read(page).includes(flag));
  expect(undocumented(['analyze', 'timeline', 'sql'], 'docs/cli.md')).toEqual([]);
  expect(undocumented(['record', 'provoke'], 'docs/provoke.md')).toEqual([]);
  const rules = kubemortem(['explain']).stdout.match(/^[a-z-]+(?= {2})/gm);
  expect(read('docs/rules/README.md').match(/(?<=^\| \[)[a-z-]+/gm)).toEqual(rules);
});

test('the package ships every page that the product names', () => {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
  const named = new Set(
    sources.flatMap((name) => read(join('src', name)).match(/\b(docs|examples)\/[\w/-]+\.\w+/g) ?? []),
  );
  const { files } = JSON.parse(read('package.json'));
  const isShipped = (page) =>
    existsSync(join(ROOT, page)) && files.some((entry) => page.startsWith(`${entry}/`) || matchesGlob(entry, page));
  expect(named).toContain('docs/configuration.md');
  expect([...named].filter((page) => !isShipped(page))).toEqual([]);
});

test('the example of a config file loads', async () => {
  const [example] = blocksOf('docs/configuration.md', 'yaml');
  expect((await library.loadConfig(fileOf(example))).ignore).toHaveLength(2);
});

test('the manual names every export, and every input and output of the action', () => {
  const { inputs, outputs } = parse(read('action.yml'));
  const missing = (names, page) => Object.keys(names).filter((name) => !read(page).includes(`\`${name}`));
  expect(missing(library, 'docs/library.md')).toEqual([]);
  expect(missing({ ...inputs, ...outputs }, 'docs/ci.md')).toEqual([]);
});
