import { describeObject } from '../../../../audit/kinds.js';
import { sameObject } from '../../../../audit/object.js';
import type { ObjectRef, Step } from '../../../../report/types.js';
import { describeDuration, fromTimestamp } from '../../../../text/time.js';
import { placeIn } from '../../../render-context.js';
import { describeAmong, describeChanges, placeOf, responseOf, verbOf } from '../../../wording/request-phrases.js';
import { roleSign } from '../diagram/legend.js';
import { type Disclosure, disclosure } from '../disclosure.js';
import { element, facts, focusOn } from '../element.js';
import type { Page } from '../page.js';

function details({ clock }: Page, step: Step): HTMLElement {
  const { client } = step;
  const duration = fromTimestamp(step.end) - fromTimestamp(step.time);
  const code = (text: string | undefined) => text && element('code', '', text);
  return facts('facts request-details', [
    ['Audit ID', code(step.auditID)],
    ['Source', code(placeOf(step.source))],
    ['Object', [describeObject(step.object), step.dryRun && ' (dry run)']],
    ['Version', step.resourceVersion],
    ['Message', step.message],
    ['User', client.user],
    ['Pod', [client.pod, client.podUID && ` (${client.podUID})`]],
    ['User agent', client.userAgent],
    [duration > 0 ? 'Received' : 'Logged', clock.exact(step.time)],
    ['Answered', duration > 0 && `${clock.exact(step.end)}, after ${describeDuration(duration)}`],
  ]);
}

/** What it takes to find the request in the log, and no more: its details would fill a sheet for each finding. */
function detailsOnPaper(page: Page, { auditID, source }: Step): HTMLElement {
  return element('p', 'request-more', element('code', '', auditID), ` · ${placeIn(page, source)}`);
}

function openInView({ node, open }: Disclosure): void {
  open();
  focusOn(node);
}

/** Requests in words, each opening to what is needed to find it in the log. */
export function requestList(
  page: Page,
  steps: readonly Step[],
  about?: ObjectRef,
): { node: HTMLElement; open(index: number): void } {
  const nameOf = describeAmong(steps.map(({ client }) => client));
  const rows = steps.map((step, index) => {
    const elsewhere = !about || !sameObject(step.object, about);
    const summary = [
      element('span', 'ordinal', String(index + 1)),
      element('span', 'request-time', page.clock.time(step.time)),
      element('span', 'request-client', nameOf(step.client)),
      element(
        'span',
        'request-answer',
        roleSign(step.role),
        `${verbOf(step)} `,
        element('b', '', responseOf(step)),
        elsewhere && element('span', 'request-object muted', describeObject(step.object)),
      ),
      element(
        'span',
        'request-note',
        step.note,
        describeChanges(step).map((change) => element('code', 'request-changes', change)),
      ),
    ];
    return disclosure(page, `request-row ${step.role}`, summary, () =>
      (page.paper ? detailsOnPaper : details)(page, step),
    );
  });
  for (const row of rows) {
    row.node.firstElementChild?.addEventListener('click', (event) => {
      if (row.node.open) return;
      event.preventDefault();
      openInView(row);
    });
  }
  return {
    node: element(
      'div',
      'requests',
      rows.map((row) => row.node),
    ),
    open(index) {
      const row = rows[index];
      if (row) openInView(row);
    },
  };
}
