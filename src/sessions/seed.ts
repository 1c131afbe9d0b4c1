import fs from 'node:fs/promises';
import { z } from 'zod';
import { CdpError } from '../drivers/chromium/cdp/session.ts';
import type { Browser } from '../drivers/chromium/links/link.ts';
import { errorCode } from '../platform/errors.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { readSettings } from '../platform/settings.ts';
import { decodeText } from '../platform/text.ts';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import { withStandIns } from './stand-in.ts';

const entry = { name: z.string(), value: z.string() };
const cookieSchema = z.object({
  ...entry,
  domain: z.string(),
  path: z.string().default('/'),
  expires: z.number().default(-1),
  httpOnly: z.boolean().optional(),
  secure: z.boolean().optional(),
  sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
});
const loginSchema = z.object({
  cookies: z.array(cookieSchema),
  origins: z
    .array(z.object({ origin: z.url({ protocol: /^https?$/ }), localStorage: z.array(z.object(entry)) }))
    .default([]),
});

/** Gives a grid's new browser the login that `grid.login` names, before any session's tab is there. */
export async function seedLogin(op: Operation, { cdp }: Browser, paths: ProfilePaths): Promise<void> {
  const file = readSettings(paths)['grid.login'];
  if (!file) return;
  const { cookies, origins } = await loginIn(file);
  const lasting = cookies.map(({ expires, ...cookie }) => (expires < 0 ? cookie : { ...cookie, expires }));
  await cdp.browser.send(op, 'Storage.setCookies', { cookies: lasting }).catch((error) => {
    throw error instanceof CdpError ? unusable(file, 'the browser would not take its cookies') : error;
  });
  if (origins.length === 0) return;
  const { targetId } = await cdp.browser.send(op, 'Target.createTarget', { url: 'about:blank', background: true });
  const page = { targetId, cdp: await cdp.attach(op, targetId) };
  await withStandIns(op, page, async (standIn) => {
    for (const { origin, localStorage } of origins) {
      await standIn(origin);
      const expression = `for (const { name, value } of ${JSON.stringify(localStorage)}) localStorage.setItem(name, value)`;
      const { exceptionDetails } = await page.cdp.send(op, 'Runtime.evaluate', { expression });
      if (exceptionDetails) throw unusable(file, `the browser would not take the storage of ${origin}`);
    }
  });
  await cdp.browser.send(op, 'Target.closeTarget', { targetId });
}

async function loginIn(file: string): Promise<z.output<typeof loginSchema>> {
  try {
    return loginSchema.parse(JSON.parse(decodeText(await fs.readFile(file), file)));
  } catch (error) {
    // A parser's message would quote the file.
    throw unusable(
      file,
      errorCode(error) && !(error instanceof Refusal)
        ? `it cannot be read (${errorCode(error)})`
        : 'it is no storage state',
    );
  }
}

function unusable(file: string, cause: string): Refusal {
  return new Refusal('invalid_arguments', `grid.login names ${file}, but ${cause}.`, 'make one with state save');
}
