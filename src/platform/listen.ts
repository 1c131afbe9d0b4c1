import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import type { Operation } from '../protocol/operation.ts';
import { dial } from './channel.ts';
import { makePrivateFolder, PRIVATE_FILE } from './files.ts';
import { withLock } from './lock.ts';

/** Listens on a local socket for this user alone, in place of a dead listener. Undefined if a live one is there. */
export function listenExclusively(op: Operation, address: string, lock: string): Promise<net.Server | undefined> {
  const isFile = process.platform !== 'win32';
  return withLock(op, lock, async () => {
    if (isFile) makePrivateFolder(path.dirname(address));
    const rival = await dial(address);
    if (rival) {
      rival.destroy();
      return undefined;
    }
    if (isFile) fs.rmSync(address, { force: true });
    const server = net.createServer().listen(address);
    await once(server, 'listening');
    if (isFile) fs.chmodSync(address, PRIVATE_FILE);
    return server;
  });
}
