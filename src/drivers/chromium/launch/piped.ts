import { type ChildProcess, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { readFrames, writeMessage } from '../../../platform/channel.ts';
import { isGroupRunning, killGroup, pollUntil } from '../../../platform/processes.ts';
import { FRAME_END, FrameSplitter, MAX_FRAME_BYTES } from '../../../protocol/framing.ts';
import { Operation } from '../../../protocol/operation.ts';

const KEPT_OUTPUT_LENGTH = 8000;
const CLOSE_GRACE_MS = 8000;
const CHILDREN_GRACE_MS = 1000;

/** Daemons count their calls upwards from a positive number, so none of them waits for this one. */
const OWN_CALL_ID = 0;

/** A browser process that speaks DevTools over descriptors 3 and 4. */
export class PipedBrowser {
  /** The end of what it has printed. */
  output = '';
  /** Completes "The browser …" once its main process has ended. */
  readonly exited: Promise<string>;
  private readonly child: ChildProcess;
  private readonly input: Writable;

  constructor(executable: string, flags: string[], onFrame: (frame: Buffer) => void) {
    // In a group of its own, so that its many processes can be ended together.
    this.child = spawn(executable, flags, { detached: true, stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'] });
    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(`could not be run (${error.message})`));
      this.child.on('exit', (status, signal) =>
        resolve(signal ? `was ended by ${signal}` : `exited with status ${status}`),
      );
    });
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        this.output = (this.output + text).slice(-KEPT_OUTPUT_LENGTH);
      });
    }
    this.input = (this.child.stdio[3] as Writable).on('error', () => {});
    readFrames(
      (this.child.stdio[4] as Readable).on('close', () => this.close()),
      onFrame,
      // One page can make a message of any size, and must not close everybody's browser with it.
      new FrameSplitter(MAX_FRAME_BYTES, 'skip'),
    );
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  forward(frame: Buffer): void {
    writeFrame(this.input, frame);
  }

  post(method: string, sessionId?: string): void {
    writeMessage(this.input, { id: OWN_CALL_ID, method, sessionId });
  }

  /** Asks first, since only a browser that closes by itself writes out its cookies. */
  close(): void {
    this.post('Browser.close');
    setTimeout(() => this.kill(), CLOSE_GRACE_MS);
  }

  kill(): void {
    if (this.pid) killGroup(this.pid);
  }

  /** After `exited`: waits until none of its processes is left. */
  async untilGone(): Promise<void> {
    const { pid } = this;
    if (!pid) return;
    await Operation.run({ timeoutMs: CLOSE_GRACE_MS }, async (op) => {
      const gone = (wait: Operation) => pollUntil(wait, () => !isGroupRunning(pid));
      if (this.child.exitCode === 0 && (await op.attempt(CHILDREN_GRACE_MS, gone))) return;
      this.kill();
      await op.attempt(CHILDREN_GRACE_MS * 5, gone);
    });
  }
}

/** Corked, so that the reader wakes once. */
export function writeFrame(stream: Writable, frame: Buffer): void {
  stream.cork();
  stream.write(frame);
  stream.write(FRAME_END);
  stream.uncork();
}
