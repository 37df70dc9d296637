/** Tells which kubectl command sent a write: by the field manager that it names, or else by its bodies. */
import { type AuditEvent, changesState, compareText, type KubectlCommand } from '../audit/event.js';
import { isOlderThan, programOf } from '../audit/programs.js';
import { metadataOf } from './bodies.js';
import { fields, isFields, list, text } from './json.js';

/** The annotation in which client-side apply keeps its manifest. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** The kind of a body in an evidence file, which holds too little of it to tell anything by what is missing. */
export const OUTLINE = '-';
/** Before this version, no command names a manager of its own. */
const NAMES_MANAGERS = [1, 19];

export const MANAGERS: Record<KubectlCommand, string> = {
  apply: 'kubectl-client-side-apply',
  edit: 'kubectl-edit',
  other: 'kubectl-patch',
};

export const lastAppliedIn = (body: unknown) => fields(metadataOf(body).annotations)[LAST_APPLIED];

function commandNamed(manager: string): KubectlCommand | undefined {
  if (manager === MANAGERS.apply || manager === 'kubectl-last-applied') return 'apply';
  if (manager === MANAGERS.edit) return 'edit';
  return /^kubectl-(annotate|autoscale|create|expose|label|patch|replace|rollout|run|set|taint)$/.test(manager)
    ? 'other'
    : undefined;
}

/** The command of the manager that wrote last. Their times are in whole seconds, so two may tie. */
function commandThatWroteLast(response: unknown): KubectlCommand | undefined {
  const [last, before] = list(metadataOf(response).managedFields)
    .map(fields)
    .filter(({ manager }) => text(manager).startsWith('kubectl'))
    .sort((a, b) => compareText(text(b.time), text(a.time)));
  return last && last.time !== before?.time ? commandNamed(text(last.manager)) : undefined;
}

/** `query` is undefined where the log has no URI. */
export function commandOf(
  { verb, subresource, client, apply }: AuditEvent,
  query: string | undefined,
  request: unknown,
  response: unknown,
): KubectlCommand | undefined {
  if (!changesState(verb) || programOf(client) !== 'kubectl') return undefined;
  const manager = new URLSearchParams(query).get('fieldManager');
  const named = apply || manager === 'kubectl' ? 'apply' : commandNamed(manager ?? '');
  if (named) return named;
  if ((verb !== 'create' && verb !== 'patch') || subresource !== '' || Array.isArray(request)) return 'other';
  if (fields(request).kind === OUTLINE || fields(response).kind === OUTLINE || !isFields(request)) return undefined;
  // Of patches, only server-side apply names its kind.
  if (lastAppliedIn(request) || (verb === 'patch' && request.kind)) return 'apply';
  const namesNone = query !== undefined && !manager && isOlderThan(client, NAMES_MANAGERS) === false;
  const neverApplied = metadataOf(response).resourceVersion !== undefined && !lastAppliedIn(response);
  if (verb === 'create' || namesNone) return 'other';
  return commandThatWroteLast(response) ?? (neverApplied ? 'other' : undefined);
}
