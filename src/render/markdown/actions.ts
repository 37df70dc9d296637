import { groupBy } from '../../audit/collections.js';
import { describeObject } from '../../audit/kinds.js';
import type { Advice, Finding } from '../../report/types.js';
import { listed } from '../../text/counts.js';
import { type Blocks, flatten, fold, section } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { adviceOf } from '../wording/finding-phrases.js';
import { type NumberedFinding, type NumberedIncident, numberedFindings } from '../wording/numbered-incidents.js';
import { describeClients } from '../wording/request-phrases.js';

/** The tasks for these findings, each wording once. With `numbered`, a task names its incidents. */
function tasksFor(context: RenderContext, findings: NumberedFinding[], numbered: boolean) {
  function task(kind: string, same: NumberedFinding[], text: string, details: Blocks): Blocks {
    const numbers = [...new Set(same.map(({ number }) => number))];
    const which = numbered ? `, ${numbers.length > 1 ? 'incidents' : 'incident'} ${listed(numbers, 10)}` : '';
    return { kind: 'bullet', marker: 'task', label: `${kind}${which}:`, text, blocks: flatten(details) };
  }

  function withCommands(kind: string, pick: (finding: Finding) => Advice | undefined): Blocks {
    const advised = findings.filter(({ finding }) => pick(finding));
    const tasks = [...groupBy(advised, ({ finding }) => pick(finding)?.text ?? '')];
    return list(context, tasks, 50, 'action', ([text, same]) => {
      const commands = [...new Set(same.flatMap(({ finding }) => pick(finding)?.command ?? []))];
      // Without a command, nothing else would say which of an incident's objects it is about.
      const objects = !numbered && commands.length === 0 && same.length < findings.length;
      const about = objects ? `For ${listed(same.map(({ finding }) => describeObject(finding.object)))}: ` : '';
      return task(
        kind,
        same,
        about + text,
        list(context, commands, 25, 'command', (code) => ({ kind: 'bullet', text: { code } })),
      );
    });
  }

  function fix([words, same]: [string, NumberedFinding[]]): Blocks {
    const additions = same.flatMap(({ finding }) => adviceOf(finding).forClients);
    const bullets = list(context, [...groupBy(additions, ({ text }) => text)], 10, 'client', ([text, alike]) => ({
      kind: 'bullet',
      text: [`For ${describeClients(alike.flatMap(({ clients }) => clients))}:`, text],
    }));
    return task('Fix', same, words, bullets);
  }

  return {
    urgent: [
      withCommands('To be sure', ({ settle }) => settle),
      withCommands('Now', (finding) => adviceOf(finding).now),
    ],
    lasting: [
      list(context, [...groupBy(findings, ({ finding }) => adviceOf(finding).fix)], 25, 'action', fix),
      withCommands('Verify', (finding) => adviceOf(finding).verify),
    ],
  };
}

export function mainActions(context: RenderContext, main: NumberedIncident): Blocks {
  const { urgent, lasting } = tasksFor(context, numberedFindings([main]), false);
  return section('Action items', [urgent, lasting]);
}

export function otherActions(context: RenderContext, others: NumberedIncident[]): Blocks {
  const { urgent, lasting } = tasksFor(context, numberedFindings(others), true);
  return section('What to do about them', [urgent, fold('Their fixes, and how to verify them', lasting)]);
}
