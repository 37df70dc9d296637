import { createRaceStories, parallelApply } from './create-race.js';
import { deleteCollection } from './delete-collection.js';
import { deletionStories } from './deletion.js';
import { duplicateCreateStories } from './duplicate-create.js';
import { failedCreates } from './failed-creates.js';
import { forcedAddress } from './forced-address.js';
import { fullQuotaStories } from './full-quota.js';
import { lostUpdateStories } from './lost-update.js';
import { operatorPort, ownObjectStories } from './own-object.js';
import { portInvalidStories } from './port-invalid.js';
import { portPatch, portReleaseStories, portTeardown } from './port-release.js';
import { jumpPod, portTakenStories } from './port-taken.js';
import { pluginQuota, quotaStories } from './quota.js';
import { routineStories } from './routines.js';
import { staleDeleteStories } from './stale-delete.js';
import { timeoutStories } from './timeout-then-exists.js';
import { tooEarlyStories } from './too-early.js';
import { updateStories } from './update.js';
import { updateAbandonedStories } from './update-abandoned.js';
import { writeFightStories } from './write-fight.js';
import { writeToTerminatingStories } from './write-to-terminating.js';

export { healthy } from './healthy.js';
export { programStories } from './programs/index.js';

// A story is { name, about, staging?, play(scene) }. `play` returns what its clients went through: see finding.js.
// Stories share one cluster, so each keeps to its own namespaces and node ports.

export const refusalStories = [
  ...quotaStories,
  ...portInvalidStories,
  ...portReleaseStories,
  ...portTakenStories,
  ...fullQuotaStories,
  ...deletionStories,
  ...tooEarlyStories,
  forcedAddress,
  ...ownObjectStories,
  ...createRaceStories,
  ...updateStories,
  ...updateAbandonedStories,
  deleteCollection,
];

/** Where no refusal tells what happened. They stall etcd, so the failed creates, which do too, are played with them. */
export const successStories = [
  ...duplicateCreateStories,
  ...writeFightStories,
  ...timeoutStories,
  ...lostUpdateStories,
  ...writeToTerminatingStories,
  ...routineStories,
  ...staleDeleteStories,
  failedCreates,
];

export const incidents = [pluginQuota, jumpPod, operatorPort, portTeardown, parallelApply];

export const oldServerIncidents = [portPatch];
