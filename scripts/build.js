// Builds dist/: the skimmer's WebAssembly, the HTML page's script and style, the bundles, the code cache and the types.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(packageName, command, ...args) {
  const manifest = createRequire(import.meta.url).resolve(`${packageName}/package.json`);
  const script = join(dirname(manifest), JSON.parse(readFileSync(manifest, 'utf8')).bin[command]);
  execFileSync(process.execPath, [script, ...args], { stdio: ['ignore', process.stderr, process.stderr] });
}

rmSync('dist', { recursive: true, force: true });

const kernelFlags = ['--enable', 'simd', '--runtime', 'stub', '--noAssert', '-O3', '--use', 'abort='];
run('assemblyscript', 'asc', 'src/index/kernel/index.ts', '--outFile', 'dist/skim.wasm', ...kernelFlags);

await build({
  entryPoints: { viewer: 'src/render/html/viewer/main.ts', 'viewer-style': 'src/render/html/viewer/style.css' },
  outdir: 'dist',
  bundle: true,
  minify: true,
  target: 'es2022',
});

// Bundled because loading a hundred small modules takes longer than analysing a small log. The command and its workers
// are CommonJS for the same reason: it starts some 30 ms sooner.
// minifySyntax inlines constants, which the loops over bytes need.
const forNode = {
  bundle: true,
  minifySyntax: true,
  packages: 'external',
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
};
await build({
  ...forNode,
  entryPoints: ['src/index.ts'],
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
});
const commonJs = { ...forNode, format: 'cjs', define: { 'import.meta.url': '__filename' } };
await build({
  ...commonJs,
  entryPoints: ['src/findings/worker.ts'],
  outExtension: { '.js': '.cjs' },
});
await build({ ...forNode, entryPoints: { cli: 'src/cli/launch.ts' }, format: 'esm' });

// The command is one function, which src/cli/load-command.ts runs from V8's code cache. Such code cannot call import().
const [command] = (await build({ ...commonJs, entryPoints: ['src/cli/main.ts'], write: false })).outputFiles;
const body = command.text.replaceAll(/\bimport\("/g, 'importPackage("');
writeFileSync('dist/command.cjs', `(function (require, __filename, importPackage) {${body}})`);

// The cache is saved after a run on the demo, so that it also holds the functions that V8 compiles on first call.
const warmUp = await build({
  ...forNode,
  write: false,
  stdin: {
    resolveDir: '.',
    contents: `import { loadCommand } from './src/cli/load-command.ts';
      const { run, saveCache } = loadCommand(require('node:module').createRequire(process.cwd() + '/dist/'));
      process.on('exit', saveCache);
      run();`,
  },
});
execFileSync(process.execPath, ['-', 'fixtures/demo', '--fail-on=never'], { input: warmUp.outputFiles[0].text });

run('typescript', 'tsc', '-p', '.', '--emitDeclarationOnly');
