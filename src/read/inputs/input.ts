// The library exports this, so it stands apart from what needs Node's types.

/** A path to a file, folder or archive, `-` for standard input, or a stream of bytes. */
export type Input = string | (AsyncIterable<Uint8Array | string> & { name?: string });
