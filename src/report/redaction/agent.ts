import type { Client } from '../../audit/client.js';
import { COMPONENTS, isGarbageCollector, isKubernetesComponent } from '../../audit/components.js';
import { programOf } from '../../audit/programs.js';
import { textStart } from '../../text/cut.js';

const VERSION = /(?<=\/)v?\d+(?:\.\d+){0,2}(?![\w.])|(?:kubernetes|k3s|rke2)\/(?:[\da-f]{7,8}|\$Format|unknown)\b/;
const PLATFORM = /\((?:linux|darwin|windows)\/(?:amd64|arm64|arm|386|ppc64le|s390x)\)/;
const NAME = /[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:@+'-]*/u;
const PARTS = new RegExp(`${VERSION.source}|${PLATFORM.source}|(${NAME.source})`, 'gu');
const WORDS = /([\p{L}\p{M}\p{N}]+)/gu;
/** What rules know a client by is near the start of its agent. */
const LONGEST_KEPT = 200;
/** The managers that kubectl, Terraform and the server itself write under, beside those named as an agent is. */
const STANDARD_MANAGER =
  /^(kubectl-(annotate|autoscale|client-side-apply|create|edit|expose|label|last-applied|patch|replace|rollout|run|set|taint)|Terraform|before-first-apply)$/;

/** Replaces each match of the pattern's group, unless the text would then be of another kind. */
function aliasAll(text: string, pattern: RegExp, aliasOf: (name: string) => string, kindOf: (text: string) => string) {
  const kind = kindOf(text);
  let [done, end] = ['', 0];
  for (const { 1: name, index } of text.matchAll(pattern)) {
    if (name === undefined) continue;
    const [before, rest] = [done + text.slice(end, index), text.slice(index + name.length)];
    const kindWith = (other: string) => kindOf(before + other + rest);
    const alias = aliasOf(name);
    // A name that rules need can still have a free part, as `terraform-provider-NAME_v1` has.
    const needed = pattern === WORDS ? () => name : (): string => aliasAll(name, WORDS, aliasOf, kindWith);
    done = before + (kindWith(alias) === kind ? alias : needed());
    end = index + name.length;
  }
  return done + text.slice(end);
}

/**
 * Anyone can put anything in a user agent, so every name in it goes but those that rules and advice know the client
 * by. Agents that differ stay different.
 */
export function redactAgent(client: Client, aliasOf: (name: string) => string): string {
  const head = textStart(client.userAgent, LONGEST_KEPT);
  const tail = client.userAgent.slice(head.length);
  const kindOf = (userAgent: string) =>
    [programOf, isKubernetesComponent, isGarbageCollector].map((told) => told({ ...client, userAgent })).join();
  return aliasAll(head, PARTS, aliasOf, kindOf) + (tail && ` ${aliasOf(tail)}`);
}

/** A field manager is by default the first word of its client's agent, and gets the same alias. */
export function redactManager(manager: string, aliasOf: (name: string) => string): string {
  if (STANDARD_MANAGER.test(manager)) return manager;
  const kindOf = (name: string) => {
    const userAgent = `${name}/v1`;
    return `${programOf({ user: '', userAgent })} ${COMPONENTS.some(({ agent }) => agent.test(userAgent))}`;
  };
  return aliasAll(manager, /(.+)/gs, aliasOf, kindOf);
}
