import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { assetPath } from '../audit/assets.js';
import { KubemortemError } from '../audit/error.js';
import { RULES } from '../rules/index.js';
import { print } from './console.js';

function explain(id: string | undefined): string {
  if (id === undefined) {
    const rows = RULES.map((rule) => `${rule.id.padEnd(28)}${rule.title}\n`);
    return `${rows.join('')}\nRun "kubemortem explain RULE" for what happened, why, and the fix.\n`;
  }
  if (!RULES.some((rule) => rule.id === id)) {
    throw new KubemortemError(`no rule is called "${id}"`, `The rules are ${RULES.map((rule) => rule.id).join(', ')}.`);
  }
  // The rule's page, less the addresses of its links.
  return readFileSync(assetPath(`docs/rules/${id}.md`), 'utf8').replace(/\[([^\]\n]+)\]\([^)\s]+\)/g, '$1');
}

export function addExplain(program: Command): void {
  program
    .command('explain')
    .description('list the rules, or explain one')
    .argument('[rule]', 'a rule ID, such as port-collision')
    .action((id: string | undefined) => print(explain(id)));
}
