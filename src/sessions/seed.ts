import fs from 'node:fs/promises';
import { z } from 'zod';
import type { Browser } from '../driver/browser.ts';
import { need } from '../driver/capabilities.ts';
import { BrowserError, ScriptError } from '../driver/errors.ts';
import { errorCode } from '../platform/errors.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { readSettings } from '../platform/settings.ts';
import { decodeText } from '../platform/text.ts';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';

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
export async function seedLogin(op: Operation, browser: Browser, paths: ProfilePaths): Promise<void> {
  const file = readSettings(paths)['grid.login'];
  if (!file) return;
  const { cookies, origins } = await loginIn(file);
  await browser.setCookies(op, cookies).catch((error) => {
    throw error instanceof BrowserError ? unusable(file, 'the browser would not take its cookies') : error;
  });
  if (origins.length === 0) return;
  const page = await browser.open(op);
  await need(page.interception, 'be given localStorage').withStubs(op, async (stubs) => {
    for (const { origin, localStorage } of origins) {
      await stubs.visit(origin);
      const expression = `for (const { name, value } of ${JSON.stringify(localStorage)}) localStorage.setItem(name, value)`;
      await page.evaluate(op, expression).catch((error) => {
        throw error instanceof ScriptError
          ? unusable(file, `the browser would not take the storage of ${origin}`)
          : error;
      });
    }
  });
  page.close();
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
