import { createHmac } from 'node:crypto';
import { ANY_POD, type Client, mayBeShared, shortName } from '../../audit/client.js';
import { computedOnce } from '../../audit/collections.js';
import { isComponentUser, isKubernetesComponent } from '../../audit/components.js';
import type { AuditEvent, Claims, Content, Removal } from '../../audit/event.js';
import { applyMessageOf, type Failure } from '../../audit/failure.js';
import { inCluster, type ObjectRef } from '../../audit/object.js';
import { Reread } from '../../audit/reread.js';
import type { Survey } from '../../audit/survey.js';
import type { Renaming } from '../../excerpt/renaming.js';
import type { Unmask } from '../../findings/filters.js';
import { redactAddresses } from './addresses.js';
import { redactAgent, redactManager } from './agent.js';
import { redactBody } from './body.js';

const E_MAIL = /[^@](?:@|%40)[\p{L}\p{N}_-]/u;
const MAIL_WORD = /[\p{L}\p{N}_@:.+'%-]+/gu;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** In a label selector: a list of values, or else a key. */
const SELECTOR_PART = /\([^()]*\)|(?<=^|,)([\s!]*)([^\s,!=(]+)/g;
const WORD = /[\p{L}\p{N}_@:.+'-]+/gu;

const digestOf = (key: string, text: string) => createHmac('sha256', key).update(text).digest();

export function aliasOf(key: string, kind: string, name: string): string {
  return `${kind}-${digestOf(key, `${kind} ${name}`).toString('hex', 0, 5)}`;
}

/**
 * Replaces user names, pod names, addresses and cluster names with aliases before any rule or sentence sees them, so
 * that IDs are made of aliases too. An alias is a keyed hash, so the same name has the same alias in every report
 * that is made with the same key.
 */
export class Redactor implements Renaming {
  readonly #key: string;
  /** Real names, lower-cased, wherever else they turn up: in a user agent, a field manager or a path. */
  readonly #names = new Map<string, string>();
  readonly #masked = new Map<object, object>();
  readonly #real = new Map<object, object>();
  readonly #podUIDs = new Set<string>();
  readonly #realNamespaces = new Map<string, string>();
  readonly #addressOfAlias = new Map<number, string>();
  readonly #paths = new Map<string, string>();
  readonly #texts = new Map<string, string>();

  constructor(key: string, { users, activity, slices }: Survey, events: readonly AuditEvent[] = []) {
    this.#key = key;
    for (const { pod, podUID } of new Set(events.flatMap(({ client, failure }) => (failure ? client : [])))) {
      if (pod) this.#names.set(pod.toLowerCase(), this.#alias('pod', pod));
      if (podUID) this.#podUIDs.add(podUID);
    }
    for (const user of users) {
      const alias = this.user(user);
      if (alias === user) continue;
      for (const name of [user, shortName({ user, userAgent: '' })]) this.#names.set(name.toLowerCase(), alias);
    }
    for (const cluster of new Set(
      [activity, slices, ...slices.map((slice) => slice.activity)].flat().map((one) => one.cluster),
    )) {
      for (const part of cluster?.split('/') ?? [])
        this.#names.set(part.toLowerCase(), this.#alias('cluster', cluster ?? ''));
    }
  }

  #alias(kind: string, name: string): string {
    return aliasOf(this.#key, kind, name);
  }

  /** Kubernetes' own accounts are the same in every cluster, and rules know them by name. */
  #user(client: Client): string {
    if (client.user === '') return '';
    if (!isKubernetesComponent(client)) return this.#alias('user', client.user);
    return client.user.startsWith('system:node:')
      ? `system:node:${this.#alias('node', client.user)}`
      : this.#addresses(client.user);
  }

  /** For a user whose program is not known. */
  user(user: string): string {
    return user === '' || (isComponentUser(user) && !user.startsWith('system:node:'))
      ? this.#addresses(user)
      : this.#alias('user', user);
  }

  /** An IPv4 alias has only three bytes, and two addresses must not become one. */
  #addressDigest(address: string): Buffer {
    for (let text = address; ; text += ' ') {
      const digest = digestOf(this.#key, text);
      if (computedOnce(this.#addressOfAlias, digest.readUIntBE(0, 3), () => address) === address) return digest;
    }
  }

  #addresses(text: string): string {
    return redactAddresses(
      text,
      (address) => this.#addressDigest(address),
      (dashed) => this.#alias('ip', dashed),
    );
  }

  /** `parts` also finds a name inside a longer word, as in `prod-audit.log`. */
  #text(text: string, parts: boolean): string {
    return this.#addresses(text).replace(WORD, (word) => {
      const whole = this.#names.get(word.toLowerCase());
      if (whole !== undefined || !parts) return whole ?? word;
      const pieces = word.split(/([._:-])/).slice(0, 64);
      for (let from = 0; from < pieces.length; from += 2) {
        for (let to = pieces.length; to > from; to -= 2) {
          const alias = this.#names.get(pieces.slice(from, to).join('').toLowerCase());
          if (alias !== undefined) pieces.splice(from, to - from, alias);
          if (alias !== undefined) break;
        }
      }
      return pieces.join('');
    });
  }

  /** For the address of someone who sent no request in this log. */
  #withoutMail(text: string): string {
    return text.replace(MAIL_WORD, (word) => (E_MAIL.test(word) ? this.#alias('user', word) : word));
  }

  /** Any UUID here may be a pod's. */
  #freeText(text: string, parts: boolean): string {
    return this.#withoutMail(this.#text(text, parts)).replace(UUID, (uid) => this.#alias('uid', uid));
  }

  /** An object keeps its name, which is what a report is about, but for addresses, full account names and pod UIDs. */
  #objectName(name: string): string {
    const masked = /[@:%]/.test(name) ? this.#withoutMail(this.#text(name, true)) : this.#addresses(name);
    return masked.replace(UUID, (uid) => (this.#podUIDs.has(uid) ? this.#alias('uid', uid) : uid));
  }

  #once<T extends object>(real: T, mask: () => T): T {
    const masked = computedOnce(this.#masked, real, mask);
    this.#real.set(masked, real);
    return masked as T;
  }

  readonly unmask: Unmask = (shown) => (this.#real.get(shown) as typeof shown | undefined) ?? shown;

  cluster(cluster: string | undefined): string | undefined {
    return cluster && this.#alias('cluster', cluster);
  }

  path(path: string): string {
    return computedOnce(this.#paths, path, () => this.#freeText(path, true));
  }

  /** For what a user is free to choose, such as a map's key. */
  words(text: string): string {
    return computedOnce(this.#texts, text, () => this.#freeText(text, false));
  }

  /** A source knows a namespace only by its real name. */
  realNamespace(shown: string): string {
    return this.#realNamespaces.get(shown) ?? shown;
  }

  name(name: string | undefined): string | undefined {
    return name && this.#objectName(name);
  }

  client(client: Client): Client {
    const user = this.#user(client);
    const aliasFor = (name: string) => (name === client.user ? user : this.#alias('name', name));
    return {
      user,
      userAgent: redactAgent(client, aliasFor),
      ...(client.pod && { pod: this.#alias('pod', client.pod) }),
      ...(client.podUID && { podUID: this.#alias('uid', client.podUID) }),
      ...(user !== client.user && mayBeShared(client) && (client.podUID ?? ANY_POD) === ANY_POD && { podUID: ANY_POD }),
    };
  }

  #manager(manager: string): string {
    const known = this.#names.get(manager.toLowerCase());
    return known ?? redactManager(manager, (name) => this.#alias(E_MAIL.test(name) ? 'user' : 'name', name));
  }

  /** A message quotes the names in it. The rest is the server's own words, and an address. */
  #message(message: string): string {
    return message.replace(/"([^"]*)"|[^"]+/g, (part, name: string | undefined) =>
      name === undefined ? this.#withoutMail(this.#addresses(part)) : `"${this.#objectName(name)}"`,
    );
  }

  #failure(failure: Failure): Failure {
    const { message, claim, quota, account } = failure;
    const conflicts = failure.conflicts?.map(({ manager, field }) => ({
      manager: this.#manager(manager),
      // An e-mail address may start at any dot of a path, so only the first key is sure to be no part of one.
      field: field.replace(/^(\.(?:metadata\.[a-z]+|[a-z]+)\.)?(.*)/is, (_, top = '', keys) => top + this.path(keys)),
    }));
    return {
      ...failure,
      ...(message && { message: conflicts ? applyMessageOf(conflicts) : this.#message(message) }),
      ...(claim && { claim: this.#addresses(claim) }),
      ...(quota && { quota: { ...quota, name: this.#objectName(quota.name) } }),
      ...(account && { account: this.#objectName(account) }),
      ...(conflicts && { conflicts }),
    };
  }

  #claims(claims: Claims): Claims {
    return { ...claims, values: claims.values.map((value) => this.#addresses(value)) };
  }

  #removal(removal: Removal): Removal {
    if (!('items' in removal)) {
      const masked = (part: string, before: string, key?: string) => (key ? before + this.words(key) : part);
      return { selector: removal.selector.replace(SELECTOR_PART, masked) };
    }
    return { items: removal.items.map((item) => ({ ...item, name: this.#objectName(item.name) })) };
  }

  #object(object: ObjectRef): ObjectRef {
    const namespace = this.#objectName(object.namespace);
    this.#realNamespaces.set(namespace, object.namespace);
    return inCluster(this.cluster(object.cluster), { ...object, namespace, name: this.#objectName(object.name) });
  }

  #content({ request, response }: Content): Content {
    const masks = { name: (name: string) => this.#objectName(name), words: (text: string) => this.words(text) };
    return { request: redactBody(request, masks), response: redactBody(response, masks) };
  }

  /** The values of labels stay, since no output has them. */
  event(event: AuditEvent): AuditEvent {
    const { client, object, failure, body, source, content } = event;
    return {
      ...event,
      // A client can choose its audit ID.
      auditID: this.#objectName(event.auditID),
      client: this.#once(client, () => this.client(client)),
      object: this.#once(object, () => this.#object(object)),
      failure: failure && this.#once(failure, () => this.#failure(failure)),
      body: body && {
        ...body,
        ...(body.asked && { asked: this.#claims(body.asked) }),
        ...(body.needs && { needs: body.needs.map((name) => this.#objectName(name)) }),
        ...(body.labels && { labels: body.labels.map(([key, value]) => [this.words(key), value]) }),
        ...(body.removal && { removal: this.#removal(body.removal) }),
        ...(body.held && { held: this.#claims(body.held) }),
      },
      ...(content && {
        content: content instanceof Reread ? new Reread(() => this.#content(content)) : this.#content(content),
      }),
      source: { ...source, file: this.path(source.file) },
      ...(event.firstFile && { firstFile: this.path(event.firstFile) }),
    };
  }
}
