// The native host. The browser starts it for the extension, and it offers that extension on a user-only socket.
import type { Socket } from 'node:net';
import { endianness } from 'node:os';
import { readFrames, writeMessage } from '../../../../platform/channel.ts';
import { listenExclusively } from '../../../../platform/listen.ts';
import { BridgePaths, homeFolder } from '../../../../platform/paths.ts';
import { joining, type Piece, piecesOf, type ToDaemon, type ToExtension } from '../../../../protocol/bridge.ts';
import { FRAME_END, MAX_FRAME_BYTES } from '../../../../protocol/framing.ts';
import { Operation } from '../../../../protocol/operation.ts';

const LISTEN_LIMIT_MS = 10_000;
const LENGTH_BYTES = 4;
/** A daemon this far behind in reading has hung. */
const MAX_BACKLOG_BYTES = 2 * MAX_FRAME_BYTES;

const paths = new BridgePaths(homeFolder(process.env));
let hello: string | undefined;
let driver: Socket | undefined;

/** A native message is its length, in the machine's own byte order, and then its JSON. */
function toBrowser(json: string): void {
  for (const piece of piecesOf(json)) {
    const body = Buffer.from(JSON.stringify(piece));
    process.stdout.write(Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
  }
}

function readBrowser(onPiece: (piece: Piece) => void): void {
  let held = Buffer.alloc(0);
  process.stdin.on('data', (chunk: Buffer) => {
    held = Buffer.concat([held, chunk]);
    while (held.length >= LENGTH_BYTES) {
      const end = LENGTH_BYTES + (endianness() === 'LE' ? held.readUInt32LE() : held.readUInt32BE());
      if (held.length < end) return;
      onPiece(JSON.parse(held.toString('utf8', LENGTH_BYTES, end)));
      held = held.subarray(end);
    }
  });
}

function tell(state: Extract<ToExtension, { type: 'host' }>['state']): void {
  toBrowser(JSON.stringify({ type: 'host', state } satisfies ToExtension));
}

function admit(socket: Socket): void {
  readFrames(socket, (frame) => socket === driver && toBrowser(frame.toString()));
  if (driver) {
    writeMessage<ToDaemon>(socket, { type: 'taken' }, () => socket.end());
    return;
  }
  driver = socket;
  socket.on('close', () => {
    driver = undefined;
    tell('idle');
  });
  tell('driven');
  socket.write(hello + FRAME_END);
}

async function offer(): Promise<void> {
  const server = await Operation.run({ timeoutMs: LISTEN_LIMIT_MS }, (op) =>
    listenExclusively(op, paths.socket, paths.lock),
  );
  server?.on('connection', admit);
  tell(server ? 'idle' : 'displaced');
}

function fromBrowser(json: string): void {
  if (hello === undefined) {
    hello = json;
    void offer();
  } else if (driver && driver.writableLength > MAX_BACKLOG_BYTES) driver.destroy();
  else driver?.write(json + FRAME_END);
}

readBrowser(joining(MAX_FRAME_BYTES, fromBrowser));
process.stdin.on('close', () => process.exit());
process.stdout.on('error', () => process.exit());
