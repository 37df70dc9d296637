/** Lengths of time that both the plan and the rules go by. */
import { MINUTE, SECOND } from '../text/time.js';

/** Allowed, when asking who came first in a race, for point timestamps and for skew between servers' clocks. */
export const SKEW = SECOND;
/** A create that came later than this after the winner's was no race. */
export const RACE_WINDOW = 5 * SECOND;
/** A client's requests this soon after a refusal belong to the same piece of work. */
export const NEXT_STEPS = 10 * SECOND;
/** A write may have raced with something that it needed, if that was made this long before it or after it. */
export const NEEDED = { before: 5 * SECOND, after: MINUTE };
/** An owner whose deletion began longer ago than this is not looked for. */
export const OWNER_DELETED_WITHIN = MINUTE;
/** The server ends any request but a watch by then. */
export const LONGEST_REQUEST = MINUTE;
