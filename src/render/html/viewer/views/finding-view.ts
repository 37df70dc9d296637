import { describeObject } from '../../../../audit/kinds.js';
import type { Finding, Outcome } from '../../../../report/types.js';
import { count, digits } from '../../../../text/counts.js';
import { flatten } from '../../../blocks.js';
import { adviceBlocks, caveatNotes, fieldBlocks, omittedLine } from '../../../sections/finding-notes.js';
import { CONFIDENCES, marksOf, RELATIONS, statusOf } from '../../../wording/finding-phrases.js';
import { describeClient } from '../../../wording/request-phrases.js';
import { anchorOf } from '../address.js';
import { raceFigure } from '../diagram/figure.js';
import { type Disclosure, disclosure } from '../disclosure.js';
import { type Content, element, facts } from '../element.js';
import { copyLinkButton, linkTo } from '../links.js';
import { type Page, pageSize } from '../page.js';
import { show } from '../page-writer.js';
import { requestList } from './request-list.js';

const MOST_CLIENTS = 8;

function firstFew<Item>(page: Page, items: readonly Item[], describe: (item: Item) => Content): Content {
  const most = pageSize(page, MOST_CLIENTS);
  return [
    items.slice(0, most).map((item) => element('div', '', describe(item))),
    items.length > most && `and ${digits(items.length - most)} more; report.json has them all`,
  ];
}

function findingFacts(page: Page, finding: Finding): HTMLElement {
  const { clock } = page;
  const { clients, affected, related, fieldConflicts = [], confidence } = finding;
  const aside = (text: string) => element('span', 'muted', ` ${text}`);
  return facts('facts', [
    [
      clients.length > 1 ? 'Clients' : 'Client',
      firstFew(page, clients, (client) => [describeClient(client), aside(client.userAgent)]),
    ],
    [
      'Affected',
      firstFew(page, affected, ({ client, requests, firstSeen }) => [
        describeClient(client),
        aside(`asked for it and got 404 (${count(requests, 'request')}, from ${clock.time(firstSeen)})`),
      ]),
    ],
    ...related.map(({ role, object }): [string, Content] => [RELATIONS[role], describeObject(object)]),
    ['Fields', firstFew(page, fieldConflicts, ({ manager, field }) => [field, aside(`owned by ${manager}`)])],
    ['Cluster', finding.object.cluster],
    ['Confidence', [confidence, aside(`(${CONFIDENCES[confidence]})`)]],
    [
      'Link',
      !page.paper && [
        linkTo(page, finding.id, 'permalink', `#${anchorOf(finding.id)}`),
        ' ',
        copyLinkButton(finding.id),
      ],
    ],
  ]);
}

/** The incident's timeline and the diagram have told these requests already, so the list starts closed. */
function proofFold(page: Page, finding: Finding): { node: HTMLElement; open(index: number): void } {
  const { timeline, object } = finding;
  const requests = requestList(page, timeline, object);
  const title =
    timeline.length === 1
      ? 'The request that proves it, with its audit ID'
      : `The ${timeline.length} requests that prove it, with their audit IDs`;
  const fold = disclosure(page, 'fold proof', title, () =>
    element('div', '', requests.node, show(page, omittedLine(finding))),
  );
  return {
    node: fold.node,
    open(index) {
      fold.open();
      requests.open(index);
    },
  };
}

function body(page: Page, finding: Finding): HTMLElement {
  const proof = proofFold(page, finding);
  const fields = flatten(fieldBlocks(page, finding));
  return element(
    'div',
    'finding-body',
    element('p', 'explanation', finding.explanation),
    show(page, caveatNotes(finding.caveats)),
    element('div', '', raceFigure(page, finding, proof.open), proof.node),
    fields.length > 0 && element('div', 'fields', show(page, fields)),
    element('div', 'advice-grid', show(page, adviceBlocks(page, finding))),
    findingFacts(page, finding),
  );
}

export const marksOn = ({ nameFile }: Page, finding: Finding) =>
  marksOf(finding.run ? { ...finding, run: nameFile(finding.run) } : finding);

const MEANINGS: Record<Outcome, string> = {
  lost: 'The write was not seen to land, or was undone.',
  exists: "The object is there, but this client's write failed.",
  recovered: 'The write landed later, or the harm was put right.',
  unknown: 'The log does not show what became of the write.',
};

export function statusBadge(finding: Finding): HTMLElement {
  const { severity, outcome } = finding;
  return element('span', { class: `status ${severity} ${outcome}`, title: MEANINGS[outcome] }, statusOf(finding));
}

export function findingView(page: Page, finding: Finding): Disclosure {
  const summary = [
    statusBadge(finding),
    element('h3', '', finding.title),
    element(
      'span',
      'tags',
      element('code', '', finding.rule),
      ` · ${[finding.confidence, ...marksOn(page, finding)].join(' · ')}`,
    ),
  ];
  const view = disclosure(page, 'finding', summary, () => body(page, finding));
  if (!page.paper) view.node.id = anchorOf(finding.id);
  return view;
}
