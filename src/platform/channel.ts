import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { FRAME_END, FrameSplitter } from '../protocol/framing.ts';
import { Refusal } from '../protocol/refusal.ts';
import { errorCode } from './errors.ts';

/** Connects to a local socket. Undefined if nobody listens there. */
export function dial(address: string): Promise<net.Socket | undefined> {
  return new Promise((resolve, reject) => {
    assertPrivateFolder(address);
    const socket = net.connect(address, () => resolve(socket));
    socket.on('error', (error) => {
      if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(errorCode(error) ?? '')) resolve(undefined);
      else reject(error);
    });
  });
}

/** A socket's folder may lie in /tmp, where another user could have made it first. */
function assertPrivateFolder(address: string): void {
  if (process.platform === 'win32') return;
  const folder = path.dirname(address);
  const found = fs.lstatSync(folder, { throwIfNoEntry: false });
  if (!found || (found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0)) return;
  throw new Refusal(
    'denied',
    `${folder} holds tabyard's sockets, but is not for this user alone.`,
    'remove that folder',
  );
}

/** Hands over each frame of `stream`. A frame that the splitter or `onFrame` throws at ends the stream. */
export function readFrames(stream: Readable, onFrame: (frame: Buffer) => void, splitter = new FrameSplitter()): void {
  // Whatever the error, 'close' follows, and that is where owners clean up.
  stream.on('error', () => {});
  stream.on('data', (chunk: Buffer) => {
    try {
      for (const frame of splitter.push(chunk)) onFrame(frame);
    } catch (error) {
      stream.destroy(error as Error);
    }
  });
}

export function readMessages<Message>(stream: Readable, onMessage: (message: Message) => void): void {
  readFrames(stream, (frame) => onMessage(JSON.parse(frame.toString())));
}

export function writeMessage<Message>(stream: Writable, message: Message, onSent?: () => void): void {
  stream.write(JSON.stringify(message) + FRAME_END, onSent);
}
