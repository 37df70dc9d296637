import { tzOffset } from '@date-fns/tz/tzOffset';

/** Shows the report's UTC timestamps in its time zone, whatever the machine's own is. */
export class Clock {
  readonly zone: string;
  readonly #oneDay: boolean;

  /** `log` is the time that the report covers. */
  constructor(zone: string, log?: { start: string; end: string }) {
    // A browser's list of zones can be older than that of the machine that wrote the report.
    this.zone = zone === 'UTC' || Number.isNaN(tzOffset(zone, new Date())) ? 'UTC' : zone;
    this.#oneDay = !log || this.date(log.start) === this.date(log.end);
  }

  #local(timestamp: string): string {
    const instant = new Date(timestamp);
    // Asking Intl about any zone first loads its data, which takes longer than a small analysis.
    const offset = this.zone === 'UTC' ? 0 : tzOffset(this.zone, instant);
    return new Date(instant.getTime() + offset * 60_000).toISOString();
  }

  /** 2026-12-25 */
  date(timestamp: string): string {
    return this.#local(timestamp).slice(0, 10);
  }

  /** 05:16:26 */
  second(timestamp: string): string {
    return this.#local(timestamp).slice(11, 19);
  }

  /** 05:16:26.884 */
  time(timestamp: string): string {
    return this.#local(timestamp).slice(11, 23);
  }

  /** 2026-12-25 05:16:26 */
  dateTime(timestamp: string): string {
    return `${this.date(timestamp)} ${this.second(timestamp)}`;
  }

  /** The date and a space, where the log spans several days and a time alone would not do. */
  dayOf(timestamp: string): string {
    return this.#oneDay ? '' : `${this.date(timestamp)} `;
  }

  /** To the millisecond, within the log. */
  dayAndTime(timestamp: string): string {
    return this.dayOf(timestamp) + this.time(timestamp);
  }

  /** To the second, within the log. */
  moment(timestamp: string): string {
    return this.dayOf(timestamp) + this.second(timestamp);
  }

  /** 2026-12-25 05:16:26.884213 UTC */
  exact(timestamp: string): string {
    return `${this.dateTime(timestamp)}${timestamp.slice(19, 26)} ${this.zone}`;
  }

  /** "2026-12-25 05:16:26 to 05:18:00", with the second date only if it differs. */
  span(start: string, end: string): string {
    const [from, to] = [this.dateTime(start), this.dateTime(end)];
    return from === to ? from : `${from} to ${this.date(start) === this.date(end) ? this.second(end) : to}`;
  }
}
