import { clusterAround } from './cluster.js';
import { fromElasticGcp, isElasticGcp } from './elastic.js';
import { GKE_SERVICE, readGke } from './gke.js';
import { type Fields, fields, text } from './json.js';
import { isNative, readNative } from './native.js';
import { fromOcsf, isOcsf } from './ocsf.js';
import type { AuditRecord, Reading, Surroundings, Unusable } from './record.js';
import { columnsOfEntry, columnsOfEvent, lackedByEntry, lackedByEvent, withRounded } from './required-fields.js';
import { isResultRow, readResultRow } from './result-row.js';
import { fromRow, isRecordKey, rowWithin } from './table-rows.js';

const LOCAL_TIMES: Unusable = {
  unusable: { kind: 'local-time', reason: 'times are in an unnamed local zone; export them as UTC' },
};

function without(field: string | undefined): Unusable | undefined {
  return field ? { unusable: { kind: 'missing-field', reason: `record has no ${field}` }, partial: true } : undefined;
}

function readEntry(entry: Fields, around: Surroundings): Reading {
  const { serviceName, methodName } = fields(entry.protoPayload);
  const ofCluster = fields(entry.resource).type === 'k8s_cluster' || text(methodName).startsWith('io.k8s.');
  // With nothing to show the service, the query may have left out more.
  const service = text(serviceName) || (ofCluster || !methodName ? GKE_SERVICE : '');
  return service === GKE_SERVICE ? (without(lackedByEntry(entry)) ?? readGke(entry, around)) : { service };
}

function readEvent(event: Fields, around: Surroundings): AuditRecord | Unusable {
  return without(lackedByEvent(event)) ?? readNative(event, around);
}

function readRow(object: Fields, around: Surroundings): Reading | undefined {
  const keys = Object.keys(object);
  const rounded = new Set<string>();
  const row = fromRow(object, rounded);
  if (row.protoPayload !== undefined) {
    const { methodName, resourceName } = fields(row.protoPayload);
    const named = /\w[./]\w/.test(`${text(methodName)} ${text(resourceName)}`);
    // A spreadsheet's row of totals or units has neither.
    if (!named && around.timestamps.read(row.timestamp) === undefined) return undefined;
    const reading = readEntry(row, around);
    return 'event' in reading ? { ...reading, columns: withRounded(columnsOfEntry(row, keys), rounded) } : reading;
  }
  const signs = [row.auditID, row.objectRef, row.responseStatus, row.requestURI].filter((sign) => sign !== undefined);
  const timed = (row.requestReceivedTimestamp ?? row.stageTimestamp) !== undefined;
  if (!timed && signs.length < 2) return undefined;
  if (!timed && keys.some((key) => /\[local time\]/i.test(key))) return LOCAL_TIMES;
  const reading = readEvent(row, { ...around, cluster: clusterAround(object) ?? around.cluster });
  return 'event' in reading
    ? { ...reading, dialect: 'table rows', columns: withRounded(columnsOfEvent(row, keys), rounded) }
    : reading;
}

/** Undefined when the object is not itself a record, though it may be a wrapper around some. */
export function readRecord(object: Fields, around: Surroundings): Reading | undefined {
  if (isNative(object)) return readNative(object, around);
  if (isResultRow(object)) return readResultRow(object, around, readRecord);
  if (typeof fields(object.protoPayload).serviceName === 'string') return readEntry(object, around);
  if (isOcsf(object)) return readEvent(fromOcsf(object), around);
  if (isElasticGcp(object)) return readEntry(fromElasticGcp(object), around);
  // Splunk puts the fields that it extracted beside the whole record.
  if (typeof object._raw === 'string') return undefined;
  const row = Object.keys(object).some(isRecordKey) ? object : rowWithin(object);
  return row && readRow(row, around);
}
