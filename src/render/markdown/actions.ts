import { groupBy } from '../../audit/collections.js';
import type { Advice, Finding } from '../../report/types.js';
import { listed } from '../../text/counts.js';
import { type Blocks, flatten, section } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { adviceOf } from '../wording/finding-phrases.js';
import type { NumberedFinding } from '../wording/numbered-incidents.js';
import { describeClients } from '../wording/request-phrases.js';

function task(findings: NumberedFinding[], words: string, details: Blocks): Blocks {
  const numbers = [...new Set(findings.map(({ number }) => number))];
  const label = `${numbers.length > 1 ? 'Incidents' : 'Incident'} ${listed(numbers, 10)}.`;
  return { kind: 'bullet', marker: 'task', label, text: words, blocks: flatten(details) };
}

export function actionsSection(context: RenderContext, findings: NumberedFinding[]): Blocks {
  /** One task for each wording of the advice, with every command that goes with it. */
  function commandTasks(pick: (finding: Finding) => Advice | undefined): Blocks {
    const advised = findings.filter(({ finding }) => pick(finding));
    const tasks = [...groupBy(advised, ({ finding }) => pick(finding)?.text ?? '')];
    return list(context, tasks, 50, 'action', ([words, same]) => {
      const commands = [...new Set(same.flatMap(({ finding }) => pick(finding)?.command ?? []))];
      const bullets = list(context, commands, 25, 'command', (code) => ({ kind: 'bullet', text: { code } }));
      return task(same, words, bullets);
    });
  }

  function fixTask([words, same]: [string, NumberedFinding[]]): Blocks {
    const additions = same.flatMap(({ finding }) => adviceOf(finding).forClients);
    const bullets = list(context, [...groupBy(additions, ({ text }) => text)], 10, 'client', ([text, alike]) => ({
      kind: 'bullet',
      text: [`For ${describeClients(alike.flatMap(({ clients }) => clients))}:`, text],
    }));
    return task(same, words, bullets);
  }

  const settling = commandTasks(({ settle }) => settle);
  const repairs = commandTasks((finding) => adviceOf(finding).now);
  const fixes = [...groupBy(findings, ({ finding }) => adviceOf(finding).fix)];
  return section('Action items', [
    section('To settle what this log leaves open', settling),
    section('Now', repairs),
    section('So that it does not happen again', list(context, fixes, 25, 'action', fixTask)),
  ]);
}
