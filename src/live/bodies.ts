/** Decodes the body of a write, which is JSON, YAML or protobuf. */
import protobuf from 'protobufjs/light.js';
import { parse } from 'yaml';
import { isService } from '../audit/object.js';
import { parseJson } from '../records/json.js';
import type { ApiRequest } from './request.js';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';
/** `k8s` and a zero byte. */
const PREFIX_BYTES = 4;

const field = (id: number, type: string) => ({ id, type });
const metadata = field(1, 'Metadata');

/** The few fields that are needed, with their numbers in the generated.proto files of k8s.io/apimachinery and k8s.io/api. */
const MESSAGES = protobuf.Root.fromJSON({
  nested: {
    Envelope: { fields: { raw: field(2, 'bytes') } },
    Metadata: {
      fields: { name: field(1, 'string'), generateName: field(2, 'string'), resourceVersion: field(6, 'string') },
    },
    Object: { fields: { metadata } },
    DeleteOptions: { fields: { dryRun: { ...field(5, 'string'), rule: 'repeated' } } },
    Service: { fields: { metadata, spec: field(2, 'ServiceSpec') } },
    ServiceSpec: {
      fields: {
        ports: { ...field(1, 'ServicePort'), rule: 'repeated' },
        clusterIP: field(3, 'string'),
        healthCheckNodePort: field(12, 'int32'),
      },
    },
    ServicePort: { fields: { port: field(3, 'int32'), nodePort: field(5, 'int32') } },
  },
});

function fromProtobuf({ verb, object, subresource }: ApiRequest, bytes: Buffer): unknown {
  const { raw } = MESSAGES.lookupType('Envelope').decode(bytes.subarray(PREFIX_BYTES)) as { raw?: Uint8Array };
  const name = verb.startsWith('delete')
    ? 'DeleteOptions'
    : isService(object) && subresource === ''
      ? 'Service'
      : 'Object';
  const type = MESSAGES.lookupType(name);
  return raw && type.toObject(type.decode(raw));
}

export function bodyOf(request: ApiRequest, bytes: Buffer): NonNullable<ApiRequest['body']> {
  const type = request.headers['content-type'] ?? '';
  if (bytes.length === 0) return { bytes, content: undefined, whole: true };
  try {
    if (type.startsWith(PROTOBUF)) return { bytes, content: fromProtobuf(request, bytes), whole: false };
    // kubectl sends JSON as YAML, and JSON.parse is far quicker.
    const content =
      parseJson(bytes.toString()) ??
      (type.includes('yaml') ? parse(bytes.toString(), { logLevel: 'error' }) : undefined);
    return { bytes, content, whole: true };
  } catch {
    // The server will say what is wrong with it.
    return { bytes, content: undefined, whole: false };
  }
}
