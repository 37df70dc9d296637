import { sameClient } from '../audit/client.js';
import { during, groupBy, groupsOf } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, byTime, deletedObject, wrote } from '../audit/event.js';
import { collectionKey } from '../audit/object.js';
import { type Generated, generatedBy, ownerNamesOf, showsFinished } from '../history/generated.js';
import type { Log } from '../history/log.js';
import { startOf } from '../history/order.js';
import { SECOND } from '../text/time.js';
import type { Rule, Suspicion } from './shared/rule.js';
import { between, proof } from './shared/wording.js';

const TWINS_WITHIN = 5 * SECOND;
const DELETED_WITHIN = 10 * SECOND;
const MOST_TWINS = 100;
/** The server cuts a prefix to this, and adds five characters. */
const LONGEST_PREFIX = 58;

/** A generateName create, and the delete that removed what it made. */
interface Made extends Generated {
  deletion: AuditEvent | undefined;
}

/** A create that was answered 5xx is matched with the next delete of a name that no answer gave. */
function madeIn(events: readonly AuditEvent[]): Made[] {
  const generated = events.flatMap((event) => generatedBy(event) ?? []);
  const deletions = groupBy(
    events.filter((event) => deletedObject(event) && !event.dryRun),
    ({ object }) => object.name,
  );
  const given = new Set(generated.map(({ name }) => name));
  const unexplained = groupBy(
    [...deletions.keys()].filter((name) => !given.has(name)),
    (name) => name.slice(0, -5),
  );
  return generated.map((one) => {
    const names = one.name === undefined ? (unexplained.get(one.prefix.slice(0, LONGEST_PREFIX)) ?? []) : [one.name];
    const deletion = names.flatMap((name) => deletions.get(name) ?? []).find(({ start }) => start > one.create.start);
    if (deletion && one.name === undefined) names.splice(names.indexOf(deletion.object.name), 1);
    return { ...one, deletion };
  });
}

export interface Facts {
  create: AuditEvent;
  deletion: AuditEvent;
  /** Every create of the same content, and the one among them that was answered 5xx. */
  sent: AuditEvent[];
  timeout: AuditEvent | undefined;
  /** The create of the copy that stayed, if no answer gave its name. */
  unnamed: AuditEvent | undefined;
}

function suspicionOf(
  surplus: Made,
  batch: Made[],
  log: Log,
  byName: ReadonlyMap<string, AuditEvent[]>,
): Suspicion<Facts> | undefined {
  const { create, deletion } = surplus;
  if (!deletion || !sameClient(deletion.client, create.client) || deletion.start - create.end > DELETED_WITHIN)
    return undefined;
  const [from, to] = during(batch, create.start - TWINS_WITHIN, create.end + TWINS_WITHIN, (one) => one.create.start);
  const twins = batch.slice(from, Math.min(to, from + MOST_TWINS)).filter((one) => one.create.start < deletion.start);
  const stayed = twins.filter((one) => (one.deletion?.start ?? Infinity) - deletion.start > DELETED_WITHIN);
  const twin = stayed.find(({ name }) => name) ?? stayed[0];
  const history = log.historyOf(deletion.object);
  if (!twin || history.events.some(showsFinished)) return undefined;
  const since = Math.min(twin.create.start, create.start);
  const ownerChanged = ownerNamesOf(surplus).some((name) => {
    const writes = byName.get(`${create.object.cluster} ${create.object.namespace} ${name}`) ?? [];
    return writes
      .slice(...during(writes, since, deletion.start, startOf))
      .some(({ client }) => !sameClient(client, create.client));
  });
  if (ownerChanged) return undefined;
  const timeout = [twin, surplus].find(({ name }) => name === undefined)?.create;
  const sent = twins.map((one) => one.create);
  return {
    history,
    writes: [{ ...create, object: deletion.object }],
    note: surplus.name ? 'makes one too many' : 'is stored despite the error',
    confidence: twin.name ? 'likely' : 'possible',
    outcome: 'recovered',
    restsOn: {},
    creating: false,
    proof: [
      ...proof(
        twin.create,
        twin.name ? 'winner' : 'cause',
        twin.name ? `makes ${twin.name}, which stays` : 'may be stored despite the error',
      ),
      ...proof(deletion, 'recovery', 'deletes the duplicate'),
    ],
    related: twin.name ? [{ role: 'twin', object: { ...deletion.object, name: twin.name } }] : [],
    facts: { create, deletion, timeout, sent, unnamed: twin.name ? undefined : twin.create },
  };
}

export const duplicateCreate: Rule<'duplicate-create', Facts> = {
  id: 'duplicate-create',
  title: 'A generateName create was sent twice, and the surplus deleted',
  fix: 'Derive the name from the owner, so that a repeat gets AlreadyExists. Or note each create, and make no other until the cache shows it.',
  advice: {
    'client-go': "This client is client-go: the ReplicaSet controller's expectations are the model for that.",
  },
  contended: 'object',
  headline: 'created as a duplicate',
  needs: { candidates: [{ kind: 'surplus', seconds: 20 }] },
  *find(log) {
    const events = log.events.toSorted(byTime);
    const own = events.filter((event) => event.verb === 'delete' || !isKubernetesComponent(event.client));
    const made = groupsOf(own, ({ object }) => collectionKey(object)).flatMap(madeIn);
    const changes = events.filter((event) => (wrote(event) || deletedObject(event)) && event.subresource !== 'status');
    const byName = groupBy(changes, ({ object }) => `${object.cluster} ${object.namespace} ${object.name}`);
    for (const batch of groupBy(made, (one) => one.batch).values()) {
      for (const surplus of batch) {
        const suspicion = suspicionOf(surplus, batch, log, byName);
        if (suspicion) yield suspicion;
      }
    }
  },
  explain({ create, deletion, timeout, sent, unnamed }, { who }) {
    const span = between(sent[0] ?? create, sent.at(-1) ?? create);
    return {
      because: timeout
        ? `a create was answered ${timeout.code}, and sent again`
        : 'the same generateName create was sent again',
      explanation:
        `${who} sent the same generateName create ${sent.length > 2 ? `${sent.length} times in ${span}` : `twice, ${span} apart`}${timeout ? `, having got ${timeout.code} for one` : ''}. ` +
        `It deleted this copy ${between(create, deletion)} after making it, and left ${sent.length > 2 ? 'another' : 'the other'}.`,
      cause: `With generateName the server cannot tell a repeat from a new object, so ${timeout ? 'a retry after a timeout' : 'a client whose cache lacks its last create'} makes one more.`,
      caveats: [unnamed && `That the create answered ${unnamed.code} landed is inferred from the delete.`],
      now: { text: 'The surplus is gone. Check that it did no work twice while it ran.' },
    };
  },
};
