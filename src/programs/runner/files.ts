import fs from 'node:fs';
import path from 'node:path';
import type { ApiCall, Layer } from './api.ts';
import type { Daemon } from './daemon.ts';

/** The methods that write to `options.path`. */
const WRITERS = new Set(['screenshot', 'pdf', 'storageState', 'stop', 'stopChunk']);
/** Those of them whose files hold logins. */
const PRIVATE_WRITERS = new Set(['storageState', 'stop', 'stopChunk']);
/** Those that read from it. */
const READERS = new Set(['addScriptTag', 'addStyleTag', 'addInitScript']);

/**
 * Lets Playwright's methods use files that this process may not touch. The daemon checks each path against the policy,
 * and moves the file across.
 */
export function fileLayer(daemon: Daemon): Layer {
  const readable = async (file: unknown, use: 'upload' | 'read'): Promise<unknown> => {
    if (Array.isArray(file)) return Promise.all(file.map((one) => readable(one, use)));
    return typeof file === 'string' && !isOwnFile(file) ? daemon.ask('fetchFile', file, use) : file;
  };

  async function writing(
    { method }: ApiCall,
    file: string,
    write: (draft: string) => Promise<unknown>,
  ): Promise<unknown> {
    const wanted = path.resolve(file);
    const draft = await daemon.ask('draftFile', wanted);
    const result = await write(draft);
    await daemon.ask('keepFile', draft, wanted, PRIVATE_WRITERS.has(method));
    return result;
  }

  return async (call, proceed) => {
    const { kind, method, args } = call;
    const withArgument = (index: number, value: unknown): ApiCall => ({ ...call, args: args.with(index, value) });
    if (method === 'setInputFiles' || method === 'setFiles') {
      const index = kind === 'page' || kind === 'frame' ? 1 : 0;
      return proceed(index < args.length ? withArgument(index, await readable(args[index], 'upload')) : call);
    }
    const [first] = args;
    if (method === 'saveAs' && typeof first === 'string')
      return writing(call, first, (to) => proceed(withArgument(0, to)));
    const options = first as { path?: unknown } | undefined;
    if (typeof options?.path !== 'string') return proceed(call);
    const withPath = (file: unknown): ApiCall => withArgument(0, { ...options, path: file });
    if (WRITERS.has(method)) return writing(call, options.path, (draft) => proceed(withPath(draft)));
    return proceed(READERS.has(method) ? withPath(await readable(options.path, 'read')) : call);
  };
}

function isOwnFile(file: string): boolean {
  return process.permission.has('fs.write', path.resolve(file)) && fs.existsSync(file);
}
