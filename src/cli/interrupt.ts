/** Lets a signal cancel work that must end in good order: a query on a server, or the user's command. */
let running: AbortController | undefined;

/** The result is aborted by the next signal, with its name as the reason, until `release` is called. */
export function interruptible(): { signal: AbortSignal; release(): void } {
  running = new AbortController();
  return {
    signal: running.signal,
    release() {
      running = undefined;
    },
  };
}

/** Returns whether there was such work. The run then ends by itself. */
export function interrupt(signal: NodeJS.Signals): boolean {
  const work = running;
  running = undefined;
  work?.abort(signal);
  return work !== undefined;
}
