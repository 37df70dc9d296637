import type { Client } from '../audit/client.js';
import { isKubernetesComponent } from '../audit/components.js';
import { programOf } from '../audit/programs.js';

const VERSION = /(?<=\/)v?\d+(?:\.\d+){0,2}(?![\w.])|(?:kubernetes|k3s|rke2)\/(?:[\da-f]{7,8}|\$Format|unknown)\b/;
const PLATFORM = /\((?:linux|darwin|windows)\/(?:amd64|arm64|arm|386|ppc64le|s390x)\)/;
const NAME = /[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:@+'-]*/u;
const PARTS = new RegExp(`${VERSION.source}|${PLATFORM.source}|(${NAME.source})`, 'gu');
/** What rules know a client by is near the start of its agent. */
const LONGEST_KEPT = 200;

const kindOf = (client: Client) => `${programOf(client)} ${isKubernetesComponent(client)}`;

/** "cert-manager/v1" names a program. "jsmith-tools/v1" and "build.example.com/v1" may name more. */
function isProgramName(name: string, rest: string): boolean {
  return (
    /^\/v?\d/.test(rest) && name.split('.').length <= 2 && programOf({ user: '', userAgent: name + rest }) === name
  );
}

/**
 * Anyone can put anything in a user agent, so every name in it goes but the program's own, and those that rules and
 * advice know the client by. Agents that differ stay different.
 */
export function redactAgent(
  client: Client,
  aliasOf: (name: string) => string,
  isKnownName: (name: string) => boolean,
): string {
  const { userAgent } = client;
  const [head, tail] = [userAgent.slice(0, LONGEST_KEPT), userAgent.slice(LONGEST_KEPT)];
  const kind = kindOf(client);
  const redacted = head.replace(PARTS, (part, name: string | undefined, at: number) => {
    const [before, rest] = [userAgent.slice(0, at), userAgent.slice(at + part.length)];
    if (name === undefined || (at === 0 && isProgramName(name, rest) && !isKnownName(name))) return part;
    const alias = aliasOf(name);
    return kindOf({ ...client, userAgent: before + alias + rest }) === kind ? alias : part;
  });
  return redacted + (tail && ` ${aliasOf(tail)}`);
}
