import { defineConfig } from 'vitest/config';

const project = (name, test) => ({ test: { name, ...test } });
const inBrowser = (browser) => ({
  include: ['test/browser/**/*.test.js'],
  provide: { browser },
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 10_000 } },
});

export default defineConfig({
  test: {
    projects: [
      project('unit', {
        include: ['test/**/*.test.js'],
        exclude: ['test/cluster/**', 'test/browser/**', 'test/engine/**'],
        testTimeout: 60_000,
      }),
      project('cluster', { include: ['test/cluster/**/*.test.js'], testTimeout: 300_000, hookTimeout: 900_000 }),
      project('engine', { include: ['test/engine/**/*.test.js'], testTimeout: 300_000, hookTimeout: 900_000 }),
      project('browser', inBrowser('chromium')),
      project('firefox', { ...inBrowser('firefox'), exclude: ['test/browser/print.test.js'] }),
    ],
  },
});
