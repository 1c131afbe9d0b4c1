import { defineConfig } from 'vitest/config';
import { constants } from './scripts/build/project.mjs';

export default defineConfig({
  define: constants,
  test: {
    include: ['tests/**/*.test.js'],
    // Each test file runs a browser of its own, which is work enough for a core.
    maxWorkers: 2,
    // Deadlines for a machine under load. No test relies on them.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 }, requireAssertions: true },
  },
});
