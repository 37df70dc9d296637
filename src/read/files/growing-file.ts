import { describeError, KubemortemError } from '../../audit/error.js';
import type { Discovery } from '../inputs/discover.js';
import { Copy } from '../unpack/temporary.js';
import { closeFile, type OpenFile, openFile } from './open-file.js';

/** A stream can be read only once, so it becomes a temporary file, which can be read as it grows. */
export class GrowingFile {
  readonly file: OpenFile;
  readonly done: Promise<void>;
  readonly copy: Copy;

  constructor({ name, open }: Discovery['streams'][number], folder: string) {
    const growing = new Int32Array(new SharedArrayBuffer(4)).fill(1);
    this.copy = new Copy(open(), folder);
    const { path } = this.copy;
    this.file = { name, path, size: Infinity, descriptor: undefined, modified: 0, ends: '', growing };
    this.done = this.copy.done
      .then(() => closeFile(Object.assign(this.file, openFile({ name, path, size: 0 }), { growing: undefined })))
      .catch((error) => {
        if (error instanceof KubemortemError) throw error;
        throw new KubemortemError(`cannot read ${name}: ${describeError(error)}`, 'Check where the stream comes from.');
      })
      .finally(() => Atomics.store(growing, 0, 0));
  }
}
