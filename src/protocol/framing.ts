/** Above any screenshot or snapshot, and below the longest string that V8 can hold. */
export const MAX_FRAME_BYTES = 256 * 1024 * 1024;

/** Messages end with a NUL, which JSON never holds. The browser's pipe and our own sockets all use this framing. */
export const FRAME_END = '\0';

/** Cuts a stream of bytes into frames. */
export class FrameSplitter {
  private parts: Buffer[] = [];
  private heldBytes = 0;

  constructor(
    private readonly maxBytes = MAX_FRAME_BYTES,
    private readonly oversized: 'throw' | 'skip' = 'throw',
  ) {}

  /** The frames that `chunk` completes, without their ends. */
  push(chunk: Buffer): Buffer[] {
    const frames: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
      const last = chunk.subarray(start, end);
      this.hold(last);
      if (this.heldBytes <= this.maxBytes) frames.push(this.parts.length === 1 ? last : Buffer.concat(this.parts));
      this.parts = [];
      this.heldBytes = 0;
      start = end + 1;
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
    return frames;
  }

  private hold(part: Buffer): void {
    this.heldBytes += part.length;
    if (this.heldBytes <= this.maxBytes) this.parts.push(part);
    else if (this.oversized === 'skip') this.parts = [];
    else throw new RangeError(`A message is longer than ${this.maxBytes} bytes.`);
  }
}
