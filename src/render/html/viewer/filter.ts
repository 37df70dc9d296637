import { remembered } from '../../../audit/collections.js';
import { describeObject, pathOf, resourceSpellings } from '../../../audit/kinds.js';
import { distinctObjects, isNamespace } from '../../../audit/object.js';
import type { Finding, Impact, Incident, ObjectRef } from '../../../report/types.js';

/** The values of a finding that each menu chooses among. */
export const FACETS = {
  baseline: ({ baseline }) => (baseline ? [baseline] : []),
  run: ({ run }) => (run ? [run] : []),
  severity: ({ severity }) => [severity],
  rule: ({ rule }) => [rule],
  namespace: ({ object }) => [isNamespace(object) ? object.name : object.namespace || '(cluster-scoped)'],
  client: ({ clients, affected }) => [...clients, ...affected.map(({ client }) => client)].map(({ label }) => label),
} satisfies Record<string, (finding: Finding) => string[]>;

export type Facet = keyof typeof FACETS;

export const FACET_NAMES = Object.keys(FACETS) as Facet[];

/** An empty value asks for nothing. */
export type Filter = Partial<Record<Facet | 'search', string>>;

/** What it asks for, in a fixed order. */
export function termsOf(filter: Filter): [name: string, value: string][] {
  return [...FACET_NAMES, 'search' as const].flatMap((name) => (filter[name] ? [[name, filter[name]]] : []));
}

/** As the page names it, and as kubectl and --object do: `secret/token`, `svc/shop/web`. */
const namesOf = (object: ObjectRef) => [
  describeObject(object),
  ...resourceSpellings(object).flatMap((resource) => [`${resource}/${object.name}`, `${resource}/${pathOf(object)}`]),
];

const textOfFinding = remembered((finding: Finding) => {
  const { id, incident, title, rule, port, clusterIP, timeline, fields = [] } = finding;
  const requests = [...timeline, ...fields.flatMap(({ values }) => values)];
  const clients = [...finding.clients, ...[...finding.affected, ...requests].map(({ client }) => client)];
  return [
    ...[id, incident, title, rule, port, clusterIP],
    ...distinctObjects([finding, ...finding.related, ...timeline].map(({ object }) => object)).flatMap(namesOf),
    ...clients.flatMap(({ user, pod, userAgent }) => [user, pod, userAgent]),
    ...requests.map(({ auditID }) => auditID),
    ...fields.map(({ path }) => path),
  ]
    .join('\n')
    .toLowerCase();
});

const textOfImpact = remembered(({ contended, clients, unnamedCreates }: Impact) =>
  [
    contended.label,
    ...clients.map(({ user }) => user),
    ...unnamedCreates.flatMap(({ auditID, client }) => [auditID, client.user, client.pod]),
  ]
    .join('\n')
    .toLowerCase(),
);

export const searchWords = ({ search }: Filter): string[] => search?.toLowerCase().match(/\S+/g) ?? [];

interface Searched {
  incidentsByID: ReadonlyMap<string, Incident>;
}

/** A word in an incident's impact is found for each of its findings. */
export function fits({ incidentsByID }: Searched, finding: Finding, filter: Filter): boolean {
  const impact = incidentsByID.get(finding.incident)?.impact;
  return (
    FACET_NAMES.every((name) => !filter[name] || (FACETS[name](finding) as string[]).includes(filter[name])) &&
    searchWords(filter).every(
      (word) => textOfFinding(finding).includes(word) || (impact && textOfImpact(impact).includes(word)),
    )
  );
}
