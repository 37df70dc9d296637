import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { matchesGlob } from '../src/audit/patterns.ts';
import { loadConfig } from '../src/index.ts';
import { fileOf, kubemortem, ROOT } from './support/logs.js';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const PAGES = ['README.md', 'fixtures/README.md'].concat(
  readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
);
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, block]) => block);

const examples = PAGES.flatMap((page) =>
  blocksOf(page, 'console').map((block) => [/^\$ kubemortem (.*)/.exec(block)[1], block.replace(/^.*\n/, '')]),
);

test.each(examples)('kubemortem %s prints what the docs show', (args, shown) => {
  let rest = kubemortem(args.split(' ')).stdout;
  for (const part of shown.split(/^…\n/m)) {
    expect(rest).toContain(part);
    rest = rest.slice(rest.indexOf(part) + part.length);
  }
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
  const help = ['analyze', 'timeline', 'sql'].map((command) => kubemortem([command, '--help']).stdout).join('');
  const undocumented = help.match(/--[a-z-]+/g).filter((flag) => !read('docs/cli.md').includes(flag));
  expect(new Set(undocumented)).toEqual(new Set(['--help']));
  const live = ['record', 'provoke'].map((command) => kubemortem([command, '--help']).stdout).join('');
  expect(new Set(live.match(/--[a-z-]+/g).filter((flag) => !read('docs/provoke.md').includes(flag)))).toEqual(
    new Set(['--help']),
  );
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
  expect((await loadConfig(fileOf(example))).ignore).toHaveLength(2);
});
