// Logins as files, in the format of Playwright's storage state, and the way in and out of a browser for them.
import fs from 'node:fs/promises';
import storageScript from 'tabyard:page-storage';
import { z } from 'zod';
import type { Cookie, NewCookie } from '../driver/browser.ts';
import type { Stubs } from '../driver/capabilities.ts';
import type { Page } from '../driver/page.ts';
import { decodeText } from '../platform/text.ts';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { SiteStorage, SiteStorageApi } from '../protocol/site-storage.ts';

const LARGEST_STATE = 64 * 2 ** 20;

const keyPaths = { keyPath: z.string().optional(), keyPathArray: z.array(z.string()).optional() };
const anything = z.unknown().optional();
const database = z.object({
  name: z.string(),
  version: z.int().positive(),
  stores: z.array(
    z.object({
      name: z.string(),
      autoIncrement: z.boolean(),
      ...keyPaths,
      indexes: z.array(z.object({ name: z.string(), ...keyPaths, multiEntry: z.boolean(), unique: z.boolean() })),
      records: z.array(z.object({ key: anything, keyEncoded: anything, value: anything, valueEncoded: anything })),
    }),
  ),
});
const cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string().default('/'),
  expires: z.number().default(-1),
  httpOnly: z.boolean().default(false),
  secure: z.boolean().default(false),
  sameSite: z.enum(['Strict', 'Lax', 'None']).default('Lax'),
  /** The top-level site under which it is kept. */
  partitionKey: z.string().optional(),
  _crHasCrossSiteAncestor: z.boolean().optional(),
});
const origin = z.object({
  origin: z.string().regex(/^https?:\/\/[^/]/, 'expected an http or https origin'),
  localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  indexedDB: z.array(database).optional(),
});
const stateSchema = z.object({ cookies: z.array(cookie).default([]), origins: z.array(origin).default([]) });

export type StorageState = z.output<typeof stateSchema>;
export type StoredCookie = z.output<typeof cookie>;
export type StoredOrigin = z.output<typeof origin>;

/** A stub page, in which each origin is visited in turn. */
export interface StoragePage {
  page: Page;
  stubs: Stubs;
}

export async function stateIn(file: string): Promise<StorageState> {
  const refuse = (cause: string): Refusal => new Refusal('invalid_arguments', `${file} is no storage state: ${cause}.`);
  if ((await fs.stat(file)).size > LARGEST_STATE) throw refuse('it is too large');
  let json: unknown;
  try {
    json = JSON.parse(decodeText(await fs.readFile(file), file));
  } catch {
    // The parser's message would quote the file.
    throw refuse('it is not JSON');
  }
  const { data, error } = stateSchema.safeParse(json);
  if (!data) throw refuse(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  if (!Object.keys(json as object).some((key) => key === 'cookies' || key === 'origins'))
    throw refuse('it has neither cookies nor origins');
  return data;
}

export function storedCookieOf({ partitionKey, ...held }: Cookie): StoredCookie {
  const partition = partitionKey && {
    partitionKey: partitionKey.topLevelSite,
    _crHasCrossSiteAncestor: partitionKey.hasCrossSiteAncestor,
  };
  return cookie.parse({ ...held, ...partition });
}

export function newCookieOf({
  partitionKey: topLevelSite,
  _crHasCrossSiteAncestor = true,
  ...stored
}: StoredCookie): NewCookie {
  return topLevelSite
    ? { ...stored, partitionKey: { topLevelSite, hasCrossSiteAncestor: _crHasCrossSiteAncestor } }
    : stored;
}

export async function readOrigin(
  op: Operation,
  place: StoragePage,
  origin: string,
): ReturnType<SiteStorageApi['read']> {
  return (await inOrigin(op, place, origin, 'read()')) as Awaited<ReturnType<SiteStorageApi['read']>>;
}

/** Returns the databases that were left out, each with its cause. */
export async function writeOrigin(
  op: Operation,
  place: StoragePage,
  origin: string,
  storage: SiteStorage,
): Promise<string[]> {
  // As a literal, a key named `__proto__` would be lost.
  return (await inOrigin(
    op,
    place,
    origin,
    `write(JSON.parse(${JSON.stringify(JSON.stringify(storage))}))`,
  )) as string[];
}

async function inOrigin(op: Operation, { page, stubs }: StoragePage, origin: string, call: string): Promise<unknown> {
  await stubs.visit(origin);
  return JSON.parse(String(await page.evaluate(op, `${storageScript};siteStorage.${call}.then(JSON.stringify)`)));
}
