// Both compilers read this file: AssemblyScript's and TypeScript's.

/** Where the kernel notes each watched value. */
export enum Slot {
  root = 1,
  list = 2,
  /** A key that only a parser can make sense of: one of a few, or any that is escaped or repeated. */
  unusual = 3,
  cluster = 4,
  auditID = 5,
  requestURI = 6,
  verb = 7,
  user = 8,
  impersonatedUser = 9,
  userAgent = 10,
  objectRef = 11,
  apiGroup = 12,
  apiVersion = 13,
  resource = 14,
  subresource = 15,
  namespace = 16,
  name = 17,
  status = 18,
  code = 19,
  message = 20,
  request = 21,
  response = 22,
  start = 23,
  end = 24,
  protoPayload = 25,
  serviceName = 26,
  resourceName = 27,
  payloadResponse = 28,
  responseOutcome = 29,
  responseCode = 30,
  labels = 31,
  insertId = 32,
  operation = 33,
  operationId = 34,
  timestamp = 35,
  methodName = 36,
  payloadStatus = 37,
}

export const SLOT_COUNT = 40;

/** The 32-bit words of a row of the index. */
export enum Word {
  /** These two are floats, of two words each. */
  time = 0,
  offset = 2,
  traits = 4,
  kind = 5,
  resource = 6,
  user = 7,
  client = 8,
  namespace = 9,
  name = 10,
  auditID = 11,
  /** In microseconds. */
  took = 12,
  length = 13,
  line = 14,
  copy = 15,
  count = 16,
}

/** The words in which `describe` leaves what it found. */
export enum Found {
  /** A float. */
  time = 0,
  /** Hashes of two words: of all that tells one kind of request from another, and of who sent it. */
  kind = 2,
  client = 4,
  /** The kind of a failed request, with its answer. */
  answer = 14,
  /**
   * A namespace and a name, or the first and second variable part of a path. Each has its `hashText`, its start and
   * its end.
   */
  outer = 6,
  inner = 9,
  /** Always 0. */
  none = 12,
  took = 13,
  count = 16,
}

/** The words that say what a hash stands for. A kind has all of them, and a client the first four. */
export enum Meaning {
  traits = 0,
  /** The trait to add where the response mentions a deletion, if both the kind and the client have it. */
  ifDeleting = 1,
  /** For a kind: the row's `kind` and `resource`. For a client: its `user` and `client`. */
  first = 2,
  second = 3,
  /** Which `Found` each is. `listed` is the one that a survey lists as a namespace. */
  name = 4,
  namespace = 5,
  listed = 6,
  /** Above 0, and the same for kinds of one dialect and cluster. */
  origin = 7,
  isDelete = 8,
  /** Set where the answer tells more, so that the meaning of `Found.answer` is the one to go by. */
  isFailure = 9,
  count = 10,
}

export const LONGEST_RUN = 256;
/** Only a watch takes longer. */
export const LONGEST_TOOK = 0x7fffffff;
/** A flaw in a file's last record means more than one in another, so a record this near the end is parsed. */
export const TAIL_BYTES = 1024;

export const OVERREAD_BYTES = 256;

export const INCOMPLETE = -1;
/** The value is broken, too deep, or a wrapper around a list. */
export const UNKNOWN = -2;
