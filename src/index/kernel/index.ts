// This folder is AssemblyScript, compiled to dist/skim.wasm; ../kernel.ts is its only caller.
export { describeAnswer, FOUND } from './describe';
export { LINES } from './extent';
export { watch } from './keys';
export { FREE, forget, RUN, recognise, recogniseLines, remember } from './recognise';
export { skim } from './skim';
