import fs from 'node:fs';
import path from 'node:path';
import { type Environment, userFolder } from '../../../platform/paths.ts';

/** In order of preference. `windows` is also the browser's key in the registry. */
const FOLDERS = {
  chrome: { linux: 'google-chrome', mac: 'Google/Chrome', windows: 'Google/Chrome' },
  edge: { linux: 'microsoft-edge', mac: 'Microsoft Edge', windows: 'Microsoft/Edge' },
  brave: {
    linux: 'BraveSoftware/Brave-Browser',
    mac: 'BraveSoftware/Brave-Browser',
    windows: 'BraveSoftware/Brave-Browser',
  },
  chromium: { linux: 'chromium', mac: 'Chromium', windows: 'Chromium' },
};

export const REGISTRY_NAMES = Object.values(FOLDERS).map(({ windows }) => windows.replace('/', '\\'));

/** The user data folders of the browsers that this user has run. */
export function personalDataFolders(env: Environment): string[] {
  const user = userFolder(env);
  const folders = Object.values(FOLDERS).map(({ linux, mac, windows }) => {
    if (process.platform === 'darwin') return path.join(user, 'Library', 'Application Support', mac);
    if (process.platform === 'win32')
      return path.join(env.LOCALAPPDATA || path.join(user, 'AppData', 'Local'), windows, 'User Data');
    return path.join(env.CHROME_CONFIG_HOME || env.XDG_CONFIG_HOME || path.join(user, '.config'), linux);
  });
  return [...folders, path.join(user, 'snap', 'chromium', 'common', 'chromium')].filter(fs.existsSync);
}
