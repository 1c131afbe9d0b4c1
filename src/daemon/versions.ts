import fs from 'node:fs';
import type { Hello } from '../protocol/wire.ts';

const builtAt = (script: string | undefined): number =>
  (script && fs.statSync(script, { throwIfNoEntry: false })?.mtimeMs) || 0;

/** Read at the start, since an upgrade replaces the file under us. */
const OWN_BUILD_TIME = builtAt(process.argv[1]);

/**
 * Whether this daemon should make way for the one that a client would start. Only a newer one displaces it, so two
 * installations never take turns at replacing each other's daemon.
 */
export function isNewer({ version, build, daemonScript }: Hello): boolean {
  if (build === BUILD_ID && version === VERSION) return false;
  const order = compareVersions(version, VERSION);
  return order === 0 ? builtAt(daemonScript) > OWN_BUILD_TIME : order > 0;
}

/** Pre-releases of one version count as equal, and are told apart by when they were built. */
function compareVersions(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((version) => version.split(/[.+-]/, 3).map(Number));
  return left.map((part, index) => part - (right[index] ?? 0)).find(Boolean) ?? 0;
}
