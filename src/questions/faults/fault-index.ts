/** Finds the faults of an earlier run that have the same names as a fault in this log. */
import { computedOnce } from '../../audit/collections.js';
import { fitsUser, matchesGlob } from '../../audit/patterns.js';
import { alikeNames, outlineOf, shapeOf } from './names.js';

/** The names in a fault. `name` is the object's. */
const NAME_KINDS = ['user', 'namespace', 'name'] as const;
export type NameKind = (typeof NAME_KINDS)[number];

/** Patterns with `*`. All names whose first fitting pattern is the same are one name, in every run. */
export type SameNames = { [kind in NameKind]?: readonly string[] | undefined };

/** What a fault is compared by. `fixed` must be equal, and the names may differ from run to run. */
export type FaultKey = Record<NameKind | 'fixed', string>;

export interface NamesInLog {
  /** True only where it is certain that no request in the log has this name. */
  lacks(kind: NameKind, name: string): boolean;
  createsNamespace(name: string): boolean;
}

/** Earlier faults whose keys match the same keys of this log. */
export interface FaultGroup<T> {
  /** The key of any one of them. */
  sample: FaultKey;
  values: T[];
}

/** A key is tried against no more shapes than this besides its own, which keeps matching linear. */
const MOST_SHAPES = 100;

const ACCOUNT_NAMESPACE = /(?<=^system:serviceaccount:)[^:]+/;
const withoutNamespace = (user: string) => user.replace(ACCOUNT_NAMESPACE, '');

/** Empty for a user that is no service account. */
export const accountNamespaceOf = (user: string) => ACCOUNT_NAMESPACE.exec(user)?.[0] ?? '';

/** What a name shares with every name that it can pair with. Any two namespaces can pair. */
function looseForm(kind: NameKind, name: string): string {
  return kind === 'namespace' ? '~' : `~${outlineOf(kind === 'user' ? withoutNamespace(name) : name)}`;
}

export class FaultIndex<T> {
  readonly #log: NamesInLog;
  readonly #sameNames: SameNames;
  /** Keyed first by each name (exact, by pattern or loose), and then by the shapes of the loose ones. */
  readonly #groups = new Map<string, Map<string, FaultGroup<T>>>();

  constructor(log: NamesInLog, sameNames: SameNames = {}) {
    this.#log = log;
    this.#sameNames = sameNames;
  }

  #patternForm(kind: NameKind, name: string): string | undefined {
    const fits = (pattern: string) =>
      kind === 'user' ? fitsUser(pattern, { user: name, userAgent: '' }) : matchesGlob(pattern, name);
    const pattern = name === '' ? undefined : this.#sameNames[kind]?.find(fits);
    return pattern && `*${pattern}`;
  }

  #lacks(kind: NameKind, name: string): boolean {
    return name !== '' && this.#log.lacks(kind, name);
  }

  #shapes(key: FaultKey, loose: readonly NameKind[]): string {
    const account = accountNamespaceOf(key.user);
    const ofUser = [shapeOf(key.user), this.#lacks('namespace', account) ? '' : account];
    return loose.map((kind) => (kind === 'user' ? ofUser.join('\0') : shapeOf(key[kind]))).join('\0');
  }

  /** Whether `now` can be this run's form of `earlier`, a name that this log lacks. */
  #pairs(kind: NameKind, earlier: string, now: string): boolean {
    if (kind === 'name') return alikeNames(earlier, now);
    if (kind === 'namespace') return alikeNames(earlier, now) || this.#log.createsNamespace(now);
    const [from, to] = [accountNamespaceOf(earlier), accountNamespaceOf(now)];
    return (
      alikeNames(withoutNamespace(earlier), withoutNamespace(now)) &&
      (from === to || (this.#lacks('namespace', from) && this.#pairs('namespace', from, to)))
    );
  }

  add(key: FaultKey, value: T): FaultGroup<T> {
    const loose = NAME_KINDS.filter((kind) => !this.#patternForm(kind, key[kind]) && this.#lacks(kind, key[kind]));
    const forms = NAME_KINDS.map((kind) =>
      loose.includes(kind) ? looseForm(kind, key[kind]) : (this.#patternForm(kind, key[kind]) ?? `=${key[kind]}`),
    );
    const byShapes = computedOnce(this.#groups, [key.fixed, ...forms].join('\0'), () => new Map());
    const group = computedOnce(byShapes, this.#shapes(key, loose), () => ({ sample: key, values: [] }));
    group.values.push(value);
    return group;
  }

  /** `key` is from this log. The groups whose names are equal to its own come first. */
  find(key: FaultKey): FaultGroup<T>[] {
    let tries = [{ forms: key.fixed, loose: [] as NameKind[] }];
    for (const kind of NAME_KINDS) {
      const exactly = this.#patternForm(kind, key[kind]) ?? `=${key[kind]}`;
      const loosely = looseForm(kind, key[kind]);
      tries = tries.flatMap(({ forms, loose }) => [
        { forms: `${forms}\0${exactly}`, loose },
        { forms: `${forms}\0${loosely}`, loose: [...loose, kind] },
      ]);
    }
    return tries.flatMap(({ forms, loose }) => {
      const byShapes = this.#groups.get(forms);
      if (!byShapes) return [];
      const own = byShapes.get(this.#shapes(key, loose));
      const groups = new Set(own && [own]);
      for (const group of byShapes.values()) if (groups.add(group).size > MOST_SHAPES) break;
      return [...groups].filter(({ sample }) => loose.every((kind) => this.#pairs(kind, sample[kind], key[kind])));
    });
  }
}
