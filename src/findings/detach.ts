/** Cuts a suspicion loose from the batch of bodies that it was found in, so that the batch can be dropped. */
import { computedOnce } from '../audit/collections.js';
import { type AuditEvent, byTime, wrote } from '../audit/event.js';
import { ObjectHistory } from '../history/object-history.js';
import type { Proof, Story, Suspicion } from '../rules/shared/rule.js';
import { outlinesOf } from './outline.js';
import { storyOf } from './story.js';
import { valuesOf } from './values.js';

/** A long fight is proved by its start. */
const MOST_OUTLINED = 200;
const MOST_VALUES = 40;
const MOST_FIELDS = 5;

/** The object's requests from the state before the first of these to the last, and those of them on other objects. */
function stretchAround(shown: AuditEvent[], { events }: ObjectHistory): AuditEvent[] {
  const own = new Set(shown);
  const first = events.findIndex((event) => own.has(event));
  const base = events.findLastIndex((event, at) => at < first && wrote(event) && event.subresource !== 'scale');
  const stretch = events.slice(Math.max(0, base), events.findLastIndex((event) => own.has(event)) + 1);
  const kept = stretch.length > MOST_OUTLINED ? stretch.slice(0, MOST_OUTLINED) : [...stretch, ...shown];
  return [...new Set(kept)].sort(byTime);
}

/** A function of its own, so that these two closures hold on to nothing else. */
function answering(proof: Proof[], story: Story): Pick<Suspicion, 'proof' | 'tell'> {
  return { proof: () => proof, tell: () => story };
}

/** Returns the function for one batch, whose suspicions may share requests. */
export function detacher(showValues: boolean): (suspicion: Suspicion) => Suspicion {
  const copies = new Map<AuditEvent, AuditEvent>();
  const copy = (event: AuditEvent) => computedOnce(copies, event, () => ({ ...event, content: undefined }));
  return (suspicion) => {
    const { history, writes, restsOn, atStake = [], note, confidence, outcome, creating } = suspicion;
    const { silenceAfter, nothingSince } = restsOn;
    const proof = suspicion.proof();
    const show = valuesOf(history.object, showValues);
    const paths = atStake.map(({ path }) => path);
    const outlines = outlinesOf(stretchAround([...writes, ...proof.map(({ event }) => event)], history), paths);
    return {
      note,
      confidence,
      outcome,
      creating,
      history: new ObjectHistory(history.object, history.events.map(copy), [], false),
      writes: writes.map(copy) as [AuditEvent, ...AuditEvent[]],
      restsOn: {
        ...restsOn,
        ...(silenceAfter && { silenceAfter: copy(silenceAfter) }),
        nothingSince: nothingSince && copy(nothingSince),
      },
      ...answering(
        proof.map((step) => ({ ...step, event: copy(step.event) })),
        storyOf(suspicion, writes, { reads: true, whole: true }),
      ),
      fromBodies: {
        fields: atStake.slice(0, MOST_FIELDS).map(({ path, values }) => ({
          path,
          values: values.slice(0, MOST_VALUES).map(({ event, field }) => ({ event: copy(event), value: show(field) })),
        })),
        outlines: new Map([...outlines].map(([event, outline]) => [copy(event), outline])),
      },
    };
  };
}
