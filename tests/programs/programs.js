import { execFileSync } from 'node:child_process';
import { useYard } from '../support/yard.js';

/** The shared harness, with the ways to run a program in the test's session. */
export function usePrograms(options) {
  const yard = useYard(options);
  return Object.assign(yard, {
    /** The program's receipt. */
    run: (code, more) => yard.call('run', { code }, more),
    /** Its value. A refusal fails the test. */
    value: async (code, more) => (await yard.must('run', { code }, more)).value,
  });
}

/** A killed process whose parent has died may stay listed as a zombie. */
export function isAlive(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch {
    return false;
  }
}
