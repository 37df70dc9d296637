/** A row has no room for ports, so the Services that held one are found by their text. */
import { addressObject } from '../audit/object.js';
import type { Loader } from '../index/loader.js';
import { has, hasAny, hashesOf, hashObject, type Rows, SERVICES, Trait } from '../plan/row.js';
import { mentioning } from './look-up.js';

/**
 * Every write to each Service whose bodies show one of these node ports or cluster IPs, every deletecollection of
 * Services, and the successful writes to those IPAddresses.
 */
export async function holderRows(rows: Rows, loader: Loader, claims: readonly string[]): Promise<number[]> {
  if (claims.length === 0) return [];
  const wanted = new Set(claims);
  const objectOf = new Map<number, number>();
  const [withBodies, sweeps]: [number[], number[]] = [[], []];
  rows.each({ resource: SERVICES }, (row) => {
    if (row.resource !== SERVICES || !has(row, Trait.write)) return;
    if (has(row, Trait.deleteCollection)) sweeps.push(row.number);
    else objectOf.set(row.number, hashObject(row));
    if (hasAny(row, Trait.hasRequest | Trait.hasResponse)) withBodies.push(row.number);
  });
  const addresses = new Set(claims.map((claim) => hashObject(hashesOf(addressObject(undefined, claim)))));
  const onAddresses: number[] = [];
  rows.each({ objects: addresses }, (row) => {
    if (has(row, Trait.landed) && addresses.has(hashObject(row))) onAddresses.push(row.number);
  });
  const claimants = new Set<number | undefined>();
  await loader.load(withBodies, { mayMatter: mentioning([...wanted]) }, ({ body }, row) => {
    if ([body?.asked, body?.held].some((shown) => shown?.values.some((claim) => wanted.has(claim))))
      claimants.add(objectOf.get(row));
  });
  return [...sweeps, ...onAddresses, ...[...objectOf.keys()].filter((row) => claimants.has(objectOf.get(row)))];
}
