import fs from 'node:fs/promises';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { errorMessage } from '../platform/errors.ts';
import type { Event, Receipt } from '../protocol/receipt.ts';

/** As base64 this is 5 MB, above which a provider rejects this request and every later one of the chat. */
const MAX_IMAGE_BYTES = 3_750_000;

/** Never `structuredContent`: some clients then hide the text from the model. */
export async function toolResult({ ok, text, events }: Receipt): Promise<CallToolResult> {
  const images = await Promise.all(events.filter((event) => event.type === 'image').map(imageBlock));
  return { content: [{ type: 'text', text }, ...images], ...(!ok && { isError: true }) };
}

/** The command is done by now, so a picture that cannot be sent must not make it look failed. */
async function imageBlock({ path, mimeType }: Extract<Event, { type: 'image' }>): Promise<ContentBlock> {
  const leftOut = (cause: string): ContentBlock => ({ type: 'text', text: `The image is not attached: ${cause}` });
  try {
    if ((await fs.stat(path)).size > MAX_IMAGE_BYTES)
      return leftOut('it is too large. Ask for a JPEG or a smaller part.');
    return { type: 'image', mimeType, data: await fs.readFile(path, 'base64') };
  } catch (error) {
    return leftOut(errorMessage(error));
  }
}
