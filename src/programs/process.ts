import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import path from 'node:path';
import { readMessages, writeMessage } from '../platform/channel.ts';
import { CHANNEL_FD, type FromRunner, type ToRunner } from './messages.ts';

export const HEAP_MEGABYTES = 512;
const KEPT_OUTPUT_LENGTH = 8000;
/** A runner this far behind in reading will not catch up. */
const MAX_BACKLOG_BYTES = 256 * 2 ** 20;
/** Without these, Node does not start on Windows, or dates and numbers come out in another form. */
const INHERITED = ['SystemRoot', 'TZ', 'LANG', 'LC_ALL', 'NODE_EXTRA_CA_CERTS'];
const HOMES = ['HOME', 'USERPROFILE', 'TMPDIR', 'TEMP', 'TMP'];

/** The only folders in which a runner can read and write. */
export interface Folders {
  files: string;
  scratch: string;
}

export interface Exit {
  /** Such as `status 1` or `SIGKILL`. */
  how: string;
  /** The end of its standard error. */
  output: string;
}

/** A runner as the operating system sees it. */
export class RunnerProcess {
  readonly exited: Promise<Exit>;
  private readonly child: ChildProcess;
  private readonly channel: Socket;

  constructor(folders: Folders, onMessage: (message: FromRunner) => void) {
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    const homes = Object.fromEntries(HOMES.map((name) => [name, folders.files]));
    this.child = spawn(process.execPath, nodeArguments(folders), {
      cwd: folders.files,
      env: { ...inherited, ...homes },
      windowsHide: true,
      stdio: ['ignore', 'ignore', 'pipe', 'overlapped'],
    });
    this.channel = this.child.stdio[CHANNEL_FD] as Socket;
    readMessages(this.channel, onMessage);
    let output = '';
    this.child.stderr?.on('data', (chunk) => {
      output = (output + chunk).slice(-KEPT_OUTPUT_LENGTH);
    });
    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) => resolve({ how: 'an error', output: error.message }));
      this.child.on('close', (status, signal) => resolve({ how: signal ?? `status ${status}`, output }));
    });
    this.channel.on('close', () => setTimeout(() => this.kill(), 1000).unref());
    tieToThisProcess(this.child);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  send(message: ToRunner): void {
    if (this.channel.writableLength > MAX_BACKLOG_BYTES) this.kill();
    else if (this.channel.writable) writeMessage(this.channel, message);
  }

  kill(): void {
    this.child.kill('SIGKILL');
  }
}

function nodeArguments({ files, scratch }: Folders): string[] {
  const script = path.join(import.meta.dirname, 'runner.cjs');
  const playwright = path.dirname(createRequire(script).resolve('playwright-core/package.json'));
  // Node compares paths as they are written, and some systems keep temporary folders behind a link.
  const writable = [...new Set([files, scratch].flatMap((folder) => [folder, fs.realpathSync(folder)]))];
  const known = process.allowedNodeEnvironmentFlags;
  return [
    known.has('--permission') ? '--permission' : '--experimental-permission',
    // Where Node can deny the network, it does so by default, and `page.request` needs it.
    ...(known.has('--allow-net') ? ['--allow-net'] : []),
    ...[script, playwright, ...writable].map((allowed) => `--allow-fs-read=${allowed}`),
    ...writable.map((allowed) => `--allow-fs-write=${allowed}`),
    `--max-old-space-size=${HEAP_MEGABYTES}`,
    '--no-warnings',
    script,
    playwright,
    scratch,
  ];
}

/**
 * A runner in an endless loop would never notice that its daemon had been killed. A shell that waits on a pipe does.
 * On Windows, a child ends with its parent in any case.
 */
function tieToThisProcess(child: ChildProcess): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const watcher = spawn('/bin/sh', ['-c', 'read _; kill -9 "$0"', String(child.pid)], {
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.on('error', () => {});
  child.on('exit', () => watcher.kill('SIGKILL'));
}
