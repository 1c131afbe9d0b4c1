import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { readIfPresent, removeTree, writeAtomically } from '../../platform/files.ts';
import type { BridgePaths } from '../../platform/paths.ts';
import { readStored, writeStored } from '../../platform/stored.ts';
import { BRIDGE_EXTENSION_ID, NATIVE_HOST_NAME } from '../../protocol/bridge.ts';
import { REGISTRY_NAMES } from '../personal-data.ts';

const FORMAT = 1;
const REGISTRY_LIMIT_MS = 10_000;
const isWindows = process.platform === 'win32';
const REGISTRY_KEYS = REGISTRY_NAMES.map(
  (name) => `HKCU\\Software\\${name}\\NativeMessagingHosts\\${NATIVE_HOST_NAME}`,
);

/** One file, folder or registry key, and how to make or remove it. */
export interface Change {
  place: string;
  apply(): void;
}

/** What makes the native host known to the browsers on `dataFolders`. No browser profile is among the places. */
export function installation(paths: BridgePaths, dataFolders: string[]): Change[] {
  const manifests = isWindows ? [path.join(paths.folder, 'host.json')] : dataFolders.map(manifestIn);
  const manifest = {
    name: NATIVE_HOST_NAME,
    description: 'Joins tabyard’s extension to its daemon',
    path: paths.launcher,
    type: 'stdio',
    allowed_origins: [`chrome-extension://${BRIDGE_EXTENSION_ID}/`],
  };
  const writeLauncher = (): void => {
    writeStored(recordOf(paths), FORMAT, { manifests: [...new Set([...recordedManifests(paths), ...manifests])] });
    writeAtomically(paths.launcher, launcherText(paths.home));
    fs.chmodSync(paths.launcher, 0o700);
  };
  const copyExtension = () => fs.cpSync(path.join(import.meta.dirname, 'bridge'), paths.extension, { recursive: true });
  return [
    { place: paths.launcher, apply: writeLauncher },
    { place: paths.extension, apply: copyExtension },
    ...manifests.map((place) => ({ place, apply: () => writeAtomically(place, JSON.stringify(manifest, null, 2)) })),
    ...registryChanges((key) => ['add', key, '/ve', '/f', '/d', manifests[0] ?? '']),
  ];
}

/** It leaves a manifest that another installation has written over ours since. */
export function removal(paths: BridgePaths): Change[] {
  if (!fs.existsSync(paths.folder)) return [];
  const isOurs = (file: string) => readIfPresent(file)?.includes(JSON.stringify(paths.launcher));
  const files = [...recordedManifests(paths).filter(isOurs), paths.folder];
  return [
    ...registryChanges((key) => ['delete', key, '/f']),
    ...files.map((place) => ({ place, apply: () => removeTree(place) })),
  ];
}

function registryChanges(argsFor: (key: string) => string[]): Change[] {
  const options = { timeout: REGISTRY_LIMIT_MS, windowsHide: true, stdio: 'ignore' } as const;
  return (isWindows ? REGISTRY_KEYS : []).map((place) => ({
    place,
    apply: () => void execFileSync('reg', argsFor(place), options),
  }));
}

function manifestIn(dataFolder: string): string {
  return path.join(dataFolder, 'NativeMessagingHosts', `${NATIVE_HOST_NAME}.json`);
}

function recordOf(paths: BridgePaths): string {
  return path.join(paths.folder, 'installed.json');
}

function recordedManifests(paths: BridgePaths): string[] {
  return readStored<{ manifests: string[] }>(recordOf(paths), FORMAT)?.manifests ?? [];
}

/** A browser starts it with its own environment, in which neither Node nor tabyard's home need be found. */
function launcherText(home: string): string {
  const command = [process.execPath, path.join(import.meta.dirname, 'native-host.js')];
  if (isWindows) {
    const word = (text: string) => `"${text.replaceAll('%', '%%')}"`;
    return `@echo off\r\nchcp 65001 >nul\r\nset ${word(`TABYARD_HOME=${home}`)}\r\n${command.map(word).join(' ')}\r\n`;
  }
  const word = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
  return `#!/bin/sh\nTABYARD_HOME=${word(home)} exec ${command.map(word).join(' ')}\n`;
}
