// Whether a download that was taken over the connection is whole. DevTools ends the stream of a broken transfer just
// as it ends a finished one, so that has to be told from the bytes.
import fs from 'node:fs/promises';

/** A ZIP file's last record may be followed by a comment of 64 kB. */
const TAIL_BYTES = 66_000;

/** Formats that end with a mark of their own, by how they begin. Office documents are ZIP files. */
const END_MARKS = [
  { start: '%PDF-', end: '%%EOF' },
  { start: 'PK\x03\x04', end: 'PK\x05\x06' },
  { start: '\x89PNG', end: 'IEND' },
];

/** `length` is the size that was announced for it, if any was. */
export async function wholenessOf(file: string, length: number | undefined): Promise<'whole' | 'cut' | 'unknown'> {
  const handle = await fs.open(file);
  try {
    const { size } = await handle.stat();
    if (length !== undefined) return size < length ? 'cut' : 'whole';
    const textAt = async (position: number, bytes: number): Promise<string> => {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(bytes), 0, bytes, position);
      return buffer.toString('latin1', 0, bytesRead);
    };
    const head = await textAt(0, 8);
    const format = END_MARKS.find(({ start }) => head.startsWith(start));
    if (!format) return 'unknown';
    return (await textAt(Math.max(0, size - TAIL_BYTES), TAIL_BYTES)).includes(format.end) ? 'whole' : 'cut';
  } finally {
    await handle.close();
  }
}
