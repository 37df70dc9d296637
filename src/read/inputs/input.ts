// In a file of its own, so that users of the library's types do not need Node's.

/** A path to a file, folder or archive, `-` for standard input, or a stream of bytes. */
export type Input = string | (AsyncIterable<Uint8Array | string> & { name?: string });
