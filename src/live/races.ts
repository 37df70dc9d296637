/** The five races: which writes each fits, and how it is made to happen. */
import { isService } from '../audit/object.js';
import { metadataOf } from '../records/bodies.js';
import { fields, integer, list, text } from '../records/json.js';
import type { Race } from '../report/types.js';
import { type ApiRequest, isApply, sentMetadata } from './request.js';
import { portAllocated, quotaConflict, timedOut } from './statuses.js';
import { type Answer, answerWith, succeeded } from './upstream.js';

/** What a race can do with the write that it holds. */
export interface Stage {
  /** Sends the write on, as its client's. */
  forward(): Promise<Answer>;
  /** These three are the proxy's own requests: the same write, and a get and a merge patch of its object. */
  sendAsRival(): Promise<Answer>;
  get(): Promise<Answer>;
  patch(patch: unknown): Promise<Answer>;
  warn(text: string): void;
}

/** The client's answer. `hit` is false where the race could not be made. `made` names what a create made unseen. */
export interface Outcome {
  answer: Answer;
  hit: boolean;
  made?: string;
}

const ANNOTATION = 'kubemortem.invalid/provoked';

const refuse = (status: Parameters<typeof answerWith>[0]): Outcome => ({ answer: answerWith(status), hit: true });
const pass = async (stage: Stage): Promise<Outcome> => ({ answer: await stage.forward(), hit: false });

/** The node ports in a Service or in a patch of one, each with its place. */
function nodePortsIn(body: unknown): [place: number, nodePort: number][] {
  const ofPorts = (ports: unknown) =>
    list(ports).map((port, place): [number, number] => [place, integer(fields(port).nodePort)]);
  const ofOperation = ({ op, path, value }: Record<string, unknown>): [number, number][] => {
    const [whole, place, key] = /^\/spec\/ports(?:\/([\d-]+)(\/nodePort)?)?$/.exec(text(path)) ?? [];
    if (!whole || op === 'test') return [];
    return place ? [[integer(place), integer(key ? value : fields(value).nodePort)]] : ofPorts(value);
  };
  const all = Array.isArray(body) ? body.map(fields).flatMap(ofOperation) : ofPorts(fields(fields(body).spec).ports);
  return all.filter(([, nodePort]) => nodePort > 0);
}

interface Staging {
  fits(write: ApiRequest): boolean;
  play(write: ApiRequest, stage: Stage): Promise<Outcome>;
}

export const STAGINGS: Record<Race, Staging> = {
  'quota-conflict': {
    fits: (write) => write.object.namespace !== '' && (write.verb === 'create' || isApply(write)),
    play: async ({ verb }, stage) =>
      verb === 'create' || (await stage.get()).code === 404 ? refuse(quotaConflict()) : pass(stage),
  },
  'create-race': {
    fits: ({ verb, object }) => verb === 'create' && object.name !== '',
    async play(_, stage) {
      const first = await stage.sendAsRival();
      const answer = succeeded(first) ? await stage.forward() : first;
      return { answer, hit: succeeded(first) && !succeeded(answer) };
    },
  },
  'port-not-released': {
    fits: ({ object, body }) => isService(object) && nodePortsIn(body?.content).length > 0,
    async play(write, stage) {
      // No server refuses a Service a port that it has.
      const held =
        write.verb === 'create' ? [] : nodePortsIn((await stage.get()).content).map(([, nodePort]) => nodePort);
      const asked = nodePortsIn(write.body?.content).find(([, nodePort]) => !held.includes(nodePort));
      return asked
        ? refuse(portAllocated(write.object.name || sentMetadata(write, 'generateName'), ...asked))
        : pass(stage);
    },
  },
  'stale-version': {
    fits: (write) => write.verb === 'update' && !['', '0'].includes(sentMetadata(write, 'resourceVersion')),
    async play({ object }, stage) {
      const annotate = (value: string | null) => stage.patch({ metadata: { annotations: { [ANNOTATION]: value } } });
      const added = await annotate('true');
      if (!succeeded(added)) {
        if (added.code !== 404)
          stage.warn(`stale-version needs the right to patch ${object.resource}, and a patch got ${added.code}.`);
        return pass(stage);
      }
      const removed = await annotate(null).catch(() => undefined);
      if (!removed || (!succeeded(removed) && removed.code !== 404))
        stage.warn(
          `The annotation ${ANNOTATION} could not be removed from one of the ${object.resource}. Remove it by hand.`,
        );
      const answer = await stage.forward();
      return { answer, hit: answer.code === 409 };
    },
  },
  timeout: {
    fits: ({ verb }) => verb === 'create',
    async play(_, stage) {
      const answer = await stage.forward();
      return succeeded(answer)
        ? { ...refuse(timedOut()), made: text(metadataOf(answer.content).name) }
        : { answer, hit: false };
    },
  },
};
