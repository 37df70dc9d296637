import { MISSED_READS } from '../history/missed-reads.js';
import { applyConflict } from './apply-conflict.js';
import { conflictAbandoned } from './conflict-abandoned.js';
import { conflictMisreadAsExists } from './conflict-misread-as-exists.js';
import { createDuringDelete } from './create-during-delete.js';
import { createRace } from './create-race.js';
import { createTooEarly } from './create-too-early.js';
import { duplicateCreate } from './duplicate-create.js';
import { existsMaskedByPort } from './exists-masked-by-port.js';
import { existsMaskedByQuota } from './exists-masked-by-quota.js';
import { lostUpdate } from './lost-update.js';
import { portCollision } from './port-collision.js';
import { portInvalid } from './port-invalid.js';
import { portMisreadAsExists } from './port-misread-as-exists.js';
import { portNotReleased } from './port-not-released.js';
import { retryHitsOwnObject } from './retry-hits-own-object.js';
import { staleDelete } from './stale-delete.js';
import { staleRetry } from './stale-retry.js';
import { timeoutThenExists } from './timeout-then-exists.js';
import { updateAbandoned } from './update-abandoned.js';
import { writeFight } from './write-fight.js';
import { writeToTerminating } from './write-to-terminating.js';

/** Where several rules fit a refusal, the first wins. */
export const RULES = [
  conflictMisreadAsExists,
  conflictAbandoned,
  portInvalid,
  portNotReleased,
  existsMaskedByPort,
  existsMaskedByQuota,
  portMisreadAsExists,
  portCollision,
  createDuringDelete,
  createTooEarly,
  retryHitsOwnObject,
  createRace,
  staleRetry,
  updateAbandoned,
  applyConflict,
  writeFight,
  lostUpdate,
  writeToTerminating,
  staleDelete,
  timeoutThenExists,
  duplicateCreate,
];

export type RuleID = (typeof RULES)[number]['id'];

export const NEEDS = [...RULES.map(({ needs }) => needs), MISSED_READS];
