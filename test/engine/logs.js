// The logs that an engine is given.
import { GKE_EXPORTS } from '../support/exports.js';
import { FIXTURES, fixtureEvents } from '../support/logs.js';

/** A statement takes seconds to plan, so the fixtures are one log, in which each is a cluster. */
export const NATIVE_FIXTURES = FIXTURES.filter((name) => !fixtureEvents(name)[0].protoPayload);
export const inCluster = (name) => fixtureEvents(name).map((event) => ({ ...event, cluster: name }));

/** The fixtures as GKE's entries, one a line, in the shape of an export. */
export const asEntries = (shape, ...names) =>
  names.flatMap((name) =>
    GKE_EXPORTS[shape](fixtureEvents(name).filter(({ stage, objectRef }) => stage === 'ResponseComplete' && objectRef))
      .replaceAll('"cluster_name":"production"', `"cluster_name":"${name}"`)
      .split(/(?<=\n)/),
  );
