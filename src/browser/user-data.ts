import fs from 'node:fs';
import path from 'node:path';
import { makePrivateFolder, removeTree } from '../platform/files.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { isRunning } from '../platform/processes.ts';

/** The process that Chrome's own lock names, if it runs. Windows has no such file. */
export function userDataHolder(paths: ProfilePaths): number | undefined {
  try {
    const hostAndPid = fs.readlinkSync(path.join(paths.browserData, 'SingletonLock'));
    const pid = Number(hostAndPid.slice(hostAndPid.lastIndexOf('-') + 1));
    return pid > 0 && isRunning(pid) ? pid : undefined;
  } catch {
    return undefined;
  }
}

/** For a temporary profile: its logins, and what sites were allowed. */
export function forgetSites(paths: ProfilePaths): void {
  for (const place of [paths.browserData, paths.permissions]) removeTree(place);
}

/** Readies the folder for a browser that is about to start. */
export function prepareUserData(paths: ProfilePaths): void {
  makePrivateFolder(paths.browserData);
  // The last run's cookies are restored, but its tabs must not be: loading one again could repeat what it did.
  removeTree(path.join(paths.browserData, 'Default', 'Sessions'));
}
