/** Finds IP addresses in any text, also as DNS names spell them. It takes too much rather than leave a part of one. */

const IPV4 = /(?<!\d)\d{1,3}(?:\.\d{1,3}){3,}(?!\d)/g;
const IPV6 = /(?:[\da-f]{0,4}:){2,}[\da-f]{0,4}/gi;
const OCTET = /(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)/.source;
/** A date has leading zeros or a year, and so is no match. */
const DASHED_IPV4 = new RegExp(`\\bip-\\d{1,3}(?:-\\d{1,3}){3}\\b|(?<!\\d)${OCTET}(?:[-_]${OCTET}){3,}(?!\\d)`, 'g');
/** A host's address is global (2000::/3) or local (fc00::/7, fe80::/10). */
const DASHED_IPV6 = /(?<![\da-f])[23f][\da-f]{3}(?:-[\da-f]{0,4}){2,}(?![\da-z])/gi;

/** It has all eight groups, or the doubled separator that stands for some. A time and a UUID have neither. */
const isWholeIPv6 = (text: string, separator: string) =>
  /[\da-f]/i.test(text) && (text.includes(separator + separator) || text.split(separator).length >= 8);

/** An address becomes one of a reserved range, so that redacted evidence still parses. A dashed one gets `aliasOf`. */
export function redactAddresses(
  text: string,
  digestOf: (address: string) => Buffer,
  aliasOf: (dashed: string) => string,
): string {
  const v4 = (address: string) => `240.${[...digestOf(address).subarray(0, 3)].join('.')}`;
  const v6 = (address: string) => `2001:db8::${digestOf(address).toString('hex', 0, 4).replace(/^..../, '$&:')}`;
  return text
    .replace(IPV4, v4)
    .replace(IPV6, (found) => {
      const address = found.replace(/^:(?!:)|(?<!:):$/g, '');
      return isWholeIPv6(address, ':') ? found.replace(address, v6) : found;
    })
    .replace(DASHED_IPV6, (found) => (isWholeIPv6(found, '-') ? aliasOf(found) : found))
    .replace(DASHED_IPV4, aliasOf);
}
