import { MINUTE, SECOND } from '../text/time.js';

export type DateOrder = 'mdy' | 'dmy';

const CLOCK = String.raw`(?:T|,? +|_)(\d\d?):(\d\d):(\d\d)(?:[.,](\d{1,12}))?\s*([AP]M)?\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?: UTC)?$`;
const YEAR_FIRST = new RegExp(String.raw`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)${CLOCK}`, 'i');
const YEAR_LAST = new RegExp(String.raw`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)${CLOCK}`, 'i');
const SERVER_SPELLING = /^\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d\.\d{6}Z$/;
const NAMED_MONTH = /^(?:[a-z]{3,9}, )?(?:(\d\d?)[ -]([a-z]{3})[a-z]*|([a-z]{3})[a-z]* (\d\d?),?)[ -](\d{4})(?: @)?/i;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

function assemble(year: number, month: number, day: number, clock: (string | undefined)[]): number | undefined {
  const [hours, minutes, seconds, fraction = '', half, sign, zoneHours = 0, zoneMinutes = 0] = clock;
  const hour = half ? (Number(hours) % 12) + (half.toUpperCase() === 'PM' ? 12 : 0) : Number(hours);
  const midnight = Date.UTC(year, month - 1, day);
  const dateExists = year >= 1970 && year <= 2200 && day >= 1 && month >= 1 && month <= 12;
  if (!dateExists || (day > 28 && midnight >= Date.UTC(year, month))) return undefined;
  if (hour > 23 || Number(minutes) > 59 || Number(seconds) > 60) return undefined;
  const zone = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const micros = Number(fraction.slice(0, 6).padEnd(6, '0'));
  return midnight * 1000 + (hour * 60 + Number(minutes) - zone) * MINUTE + Number(seconds) * SECOND + micros;
}

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them falls in this century. */
function fromEpoch(value: number): number | undefined {
  const time = [1e6, 1e3, 1, 1e-3].map((scale) => value * scale).find((micros) => micros > 1e15 && micros < 4e15);
  return time && Math.round(time);
}

/**
 * Reads the timestamps of one file, to the microsecond. A time with no zone is UTC. A date such as 5/6/2026 is read
 * only once the order of day and month is known, from the user or from another date in the file.
 */
export class TimestampReader {
  order: DateOrder | undefined;
  /** The first date that could not be read because the order of day and month was unknown. */
  ambiguous: string | undefined;
  #minuteText = '';
  #minute: number | undefined;

  constructor(order?: DateOrder) {
    this.order = order;
  }

  read(value: unknown): number | undefined {
    if (typeof value === 'number') return fromEpoch(value);
    if (typeof value !== 'string' || value.length > 64) return undefined;
    if (SERVER_SPELLING.test(value)) return this.#asTheServerWrites(value);
    const iso = YEAR_FIRST.exec(value);
    if (iso) return assemble(Number(iso[1]), Number(iso[2]), Number(iso[3]), iso.slice(4));
    const spelled = value.trim().replace(/\s/g, ' ');
    if (spelled !== value) return this.read(spelled);
    const epoch = /^\d[\d.]*(?:E\+?\d+)?$|(?<=^\/Date\()\d+/i.exec(value)?.[0];
    if (epoch) return fromEpoch(Number(epoch));
    const named = NAMED_MONTH.exec(value);
    if (named) {
      const month = MONTHS.indexOf((named[2] ?? named[3] ?? '').toLowerCase()) + 1;
      return this.read(`${named[5]}-${month}-${named[1] ?? named[4]}${value.slice(named[0].length)}`);
    }
    return this.#yearLast(value);
  }

  /** The API server's own format. Most timestamps are in the same minute as the one before, so that is kept. */
  #asTheServerWrites(value: string): number | undefined {
    if (this.#minuteText === '' || !value.startsWith(this.#minuteText)) {
      this.#minuteText = value.slice(0, 17);
      this.#minute = this.read(`${this.#minuteText}00Z`);
    }
    let micros = 0;
    for (let at = 17; at < 26; at++) if (at !== 19) micros = micros * 10 + value.charCodeAt(at) - 0x30;
    return this.#minute === undefined ? undefined : this.#minute + micros;
  }

  #yearLast(value: string): number | undefined {
    const match = YEAR_LAST.exec(value);
    if (!match) return undefined;
    const [first, second, year] = match.slice(1, 4).map(Number) as [number, number, number];
    if (first > 12 !== second > 12) this.order ??= first > 12 ? 'dmy' : 'mdy';
    // Dots are written only by locales that put the day first.
    const order = this.order ?? (/^\d+\./.test(value) || first === second ? 'dmy' : undefined);
    if (!order) {
      this.ambiguous ??= value;
      return undefined;
    }
    const [month, day] = order === 'mdy' ? [first, second] : [second, first];
    return assemble(year < 100 ? 2000 + year : year, month, day, match.slice(4));
  }
}
