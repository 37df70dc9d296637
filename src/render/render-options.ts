export interface RenderOptions {
  /** ANSI colour, in the text format. */
  color?: boolean | undefined;
  /** Every finding in full, in the text format, which otherwise shortens a long report. */
  all?: boolean | undefined;
  /** The columns that the text format may use: 100 unless given, and kept between 40 and 160. */
  width?: number | undefined;
  /** Only this incident, in full: its ID, or a prefix that no other incident's has. */
  incident?: string | undefined;
}
