import type { Content } from './event.js';

/** A comparison looks at two neighbours, and at their requests. */
const MOST_HELD = 4;

/** Bodies that are read again whenever they are wanted, for a history that is too long to hold in memory with them. */
export class Reread implements Content {
  static readonly #held = new Map<Reread, Content>();
  readonly #read: () => Content;

  constructor(read: () => Content) {
    this.#read = read;
  }

  get #content(): Content {
    const held = Reread.#held;
    const content = held.get(this) ?? this.#read();
    held.delete(this);
    held.set(this, content);
    for (const oldest of held.keys()) if (held.size > MOST_HELD) held.delete(oldest);
    return content;
  }

  get request(): unknown {
    return this.#content.request;
  }

  get response(): unknown {
    return this.#content.response;
  }
}
