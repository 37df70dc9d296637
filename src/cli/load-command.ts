/** Loads the command's bundle with the bytecode that the build saved, since compiling it is much of a small run. */

/** `require` resolves from dist/. Built-in modules come through it too: importing one as ESM loads all its lazy parts. */
export function loadCommand(require: NodeJS.Require) {
  const { existsSync, readFileSync, writeFileSync }: typeof import('node:fs') = require('node:fs');
  const { Script }: typeof import('node:vm') = require('node:vm');
  const filename = require.resolve('./command.cjs');
  // V8 checks only its own version, and Node patches V8 between releases. Any other Node compiles the bundle as usual.
  const cache = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  return {
    // scripts/build.js makes the bundle a function with these parameters.
    run: () => script.runInThisContext()(require, filename, (name: string) => import(name)),
    /** Saves the bytecode of every function that has run so far. */
    saveCache: () => writeFileSync(cache, script.createCachedData()),
  };
}
