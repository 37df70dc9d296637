/** Reads the few fields that are needed of a body in protobuf. */
import protobuf from 'protobufjs/light.js';
import { isService } from '../audit/object.js';
import type { ApiRequest } from './request.js';

/** `k8s` and a zero byte. */
const PREFIX_BYTES = 4;

const field = (id: number, type: string) => ({ id, type });
const metadata = field(1, 'Metadata');

/** With their numbers in the generated.proto files of k8s.io/apimachinery and k8s.io/api. */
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

export function fromProtobuf({ verb, object, subresource }: ApiRequest, bytes: Buffer): unknown {
  const { raw } = MESSAGES.lookupType('Envelope').decode(bytes.subarray(PREFIX_BYTES)) as { raw?: Uint8Array };
  const name = verb.startsWith('delete')
    ? 'DeleteOptions'
    : isService(object) && subresource === ''
      ? 'Service'
      : 'Object';
  const type = MESSAGES.lookupType(name);
  return raw && type.toObject(type.decode(raw));
}
