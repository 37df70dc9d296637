import { describeError, KubemortemError } from '../../audit/error.js';
import type { Discovery } from '../inputs/discover.js';
import { Copy } from '../unpack/temporary.js';
import { type OpenFile, stateOf } from './open-file.js';

/** A stream can be read only once, so it becomes a temporary file, which can be read as it grows. */
export class GrowingFile {
  readonly file: OpenFile;
  readonly done: Promise<void>;
  readonly copy: Copy;

  constructor({ name, open }: Discovery['streams'][number]) {
    const growing = new Int32Array(new SharedArrayBuffer(4)).fill(1);
    this.copy = new Copy(open());
    const { descriptor } = this.copy;
    this.file = { name, path: '', size: Infinity, descriptor, modified: 0, ends: '', growing };
    this.done = this.copy.done
      .then(() => void Object.assign(this.file, stateOf(descriptor), { growing: undefined }))
      .catch((error) => {
        if (error instanceof KubemortemError) throw error;
        throw new KubemortemError(`cannot read ${name}: ${describeError(error)}`, 'Check where the stream comes from.');
      })
      .finally(() => Atomics.store(growing, 0, 0));
  }
}
