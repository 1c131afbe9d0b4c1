import fs from 'node:fs/promises';
import path from 'node:path';
import type { Page } from 'playwright-core';
import type { Picture } from '../messages.ts';
import type { Layer } from './api.ts';
import type { Daemon } from './daemon.ts';
import type { Tabs } from './tabs.ts';

/** A provider rejects a larger image, and with it every later request of the chat. */
const MAX_SIDE = 2000;
const PNG_SIGNATURE = '89504e47';

type Size = Omit<Picture, 'path'>;

/** As much of a page's globals as `measure` uses. */
interface Imaging {
  createImageBitmap(source: Blob): Promise<Size>;
  OffscreenCanvas: new (
    width: number,
    height: number,
  ) => {
    getContext(type: '2d'): { imageSmoothingQuality: string; drawImage(image: Size, ...box: number[]): void };
    convertToBlob(options: { type: string }): Promise<Blob>;
  };
}

/** Runs in the page, since Node can decode no image. */
async function measure({ base64, maxSide }: { base64: string; maxSide: number }) {
  const { createImageBitmap, OffscreenCanvas } = globalThis as unknown as Imaging;
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
  const size = { width: image.width, height: image.height };
  const scale = maxSide / Math.max(size.width, size.height);
  if (scale >= 1) return { size };
  const [width = 1, height = 1] = [size.width, size.height].map((side) => Math.max(1, Math.round(side * scale)));
  const canvas = new OffscreenCanvas(width, height);
  const drawing = canvas.getContext('2d');
  drawing.imageSmoothingQuality = 'high';
  drawing.drawImage(image, 0, 0, width, height);
  const bytes = new Uint8Array(await (await canvas.convertToBlob({ type: 'image/jpeg' })).arrayBuffer());
  return { size, smaller: { width, height, bytes } };
}

/** Saves every screenshot, and has the receipt carry it. */
export function pictureLayer(daemon: Daemon, tabs: Tabs): Layer {
  async function report(page: Page, file: string, image: Buffer): Promise<void> {
    const known = pngSize(image);
    const { size, smaller } =
      known && Math.max(known.width, known.height) <= MAX_SIDE
        ? { size: known, smaller: undefined }
        : await page.evaluate(measure, { base64: image.toString('base64'), maxSide: MAX_SIDE });
    const taken = { path: file, ...size };
    if (!smaller) return daemon.ask('showPicture', taken, taken);
    const copy = await daemon.ask('newFile', `${path.parse(file).name}-small.jpeg`);
    await fs.writeFile(copy, smaller.bytes);
    await daemon.ask('showPicture', taken, { path: copy, width: smaller.width, height: smaller.height });
  }

  return async (call, proceed) => {
    if (call.method !== 'screenshot') return proceed(call);
    const options = (call.args[0] ?? {}) as { path?: string; type?: string };
    const file = path.resolve(options.path ?? (await daemon.ask('newFile', `screenshot.${options.type ?? 'png'}`)));
    const image = (await proceed({ ...call, args: [{ ...options, path: file }] })) as Buffer;
    // If the page has moved on and cannot measure it, the picture is still in the receipt as a file.
    await report((await tabs.findPageBehind(call)) as Page, file, image).catch(() => {});
    return image;
  };
}

function pngSize(image: Buffer): Size | undefined {
  if (image.toString('hex', 0, 4) !== PNG_SIGNATURE) return undefined;
  return { width: image.readUInt32BE(16), height: image.readUInt32BE(20) };
}
