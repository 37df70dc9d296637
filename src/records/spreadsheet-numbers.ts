/** A spreadsheet takes a cell of digits for a number, and saves it in its own format. */

/** The keys, in lower case, whose values are whole numbers and matter to a verdict. */
export const WHOLE_NUMBER_KEY = /^(resourceversion|generation|observedgeneration|healthchecknodeport|code)$/;

/** The digits of a whole number, null where the cell no longer shows them, and undefined where it is no such number. */
export function digitsOf(cell: string): string | null | undefined {
  const [, first, rest = '', exponent] = /^(\d)(?:[.,](\d+))?e\+?(\d+)$/i.exec(cell) ?? [];
  if (exponent) return rest.length === Number(exponent) ? first + rest : null;
  // `7.000` may be 7 or 7000, and `#VALUE!` or `###` stands where a number was.
  if (/^\d{1,3}[.,]000$|^#/.test(cell)) return null;
  const grouped = /^\d{1,3}([.,'’\s])\d{3}(?:\1\d{3})*(?=(?:(?!\1)[.,]0+)?$)/.exec(cell)?.[0];
  return grouped?.replace(/\D/g, '') ?? /^'?(\d+)(?:[.,]0+)?$/.exec(cell)?.[1];
}
