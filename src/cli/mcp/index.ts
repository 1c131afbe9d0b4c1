// `tabyard mcp`: from its flags to a running server.
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '../../client/client.ts';
import { parseCommandLine } from '../../parsers/command-line.ts';
import { CAPABILITIES, type CommandGrammar } from '../../protocol/catalogue.ts';
import { queryOf } from '../../protocol/endpoint-query.ts';
import type { Preset } from '../../protocol/preset.ts';
import type { Receipt } from '../../protocol/receipt.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { connectOptions, SHARED_FLAGS, type SharedOptions } from '../shared-flags.ts';
import { givenInEnvironment, givenInFile, withoutPlaywrightFlags } from './playwright-options.ts';

interface Flags extends SharedOptions {
  http?: boolean;
  port?: number;
  tools?: string;
  caps?: string[];
  config?: string;
  executablePath?: string;
  cdpEndpoint?: string;
  viewportSize?: string;
  device?: string;
  userAgent?: string;
  storageState?: string;
  initScript?: string[];
  testIdAttribute?: string;
  timeoutAction?: number;
  timeoutNavigation?: number;
  allowedOrigins?: string;
  blockedOrigins?: string;
  outputDir?: string;
  proxyServer?: string;
}

/** Answers with a receipt where the daemon serves, and otherwise serves until the input ends. */
export async function runMcp(words: string[], commands: CommandGrammar[]): Promise<Receipt | undefined> {
  const flags = flagsIn(words, commands);
  const { tab, timeout, budget, timeoutAction, timeoutNavigation } = flags;
  const options = connectOptions({ ...flags, browser: browserOf(flags), cdp: flags.cdp ?? flags.cdpEndpoint });
  const selection = { lean: flags.tools === 'lean', caps: capsOf(flags) };
  const preset = presetOf(flags);
  const client = new Client(options);
  try {
    await checkProfile(client, flags);
    if (flags.http || flags.port !== undefined) {
      if (selection.caps.includes('agent')) {
        const cause = 'browser_task is not served over HTTP, since the daemon loads no model and holds no key.';
        throw new Refusal('invalid_arguments', cause, 'use standard input and output');
      }
      if (preset || timeoutAction || timeoutNavigation) {
        const cause =
          'Over HTTP, a server has no device, viewport, storage state, init script, test id or time-out per kind.';
        throw new Refusal(
          'invalid_arguments',
          cause,
          'use standard input and output, or the commands set, state load and init-script',
        );
      }
      return await serveHttp(client, flags, selection);
    }
  } finally {
    client.close();
  }
  (await import('../../mcp/main.ts')).serve(options, {
    defaults: { tab, timeout, budget },
    selection,
    preset,
    timeoutAction,
    timeoutNavigation,
  });
  return undefined;
}

/** Flags beat the environment, which beats the file. */
function flagsIn(words: string[], commands: CommandGrammar[]): Flags {
  const { args, options } = parseCommandLine(withoutPlaywrightFlags(words), commands, SHARED_FLAGS);
  const environment = givenInEnvironment(process.env);
  const config = (args.config ?? environment.config) as string | undefined;
  const flags: Flags = { ...(config && givenInFile(config)), ...environment, ...args, ...options };
  return options.headed === undefined ? flags : { ...flags, headless: options.headless as boolean | undefined };
}

function browserOf({ executablePath, browser }: Flags): string | undefined {
  if (executablePath) return path.resolve(executablePath);
  if (browser === 'firefox' || browser === 'webkit') {
    throw new Refusal('invalid_arguments', `tabyard does not drive ${browser}.`, 'use chrome, edge, brave or chromium');
  }
  return browser?.replace(/^msedge$/, 'edge');
}

function capsOf({ caps = [] }: Flags): string[] {
  const names = caps
    .flatMap((list) => list.split(','))
    .map((name) => name.trim())
    .filter((name) => name && !/^(core|config$|tabs$|install$)/.test(name));
  const known = names.map((name) => (name === 'tracing' ? 'devtools' : name));
  const unknown = known.find((name) => !(CAPABILITIES as readonly string[]).includes(name));
  if (unknown)
    throw new Refusal(
      'invalid_arguments',
      `--caps has no ${JSON.stringify(unknown)}.`,
      `use ${CAPABILITIES.join(', ')}`,
    );
  return known;
}

function presetOf({
  device,
  viewportSize,
  userAgent,
  storageState,
  initScript,
  testIdAttribute,
}: Flags): Preset | undefined {
  const [, width, height] = /^(\d{2,4})\s*[x,]\s*(\d{2,4})$/.exec(viewportSize ?? '')?.map(Number) ?? [];
  if (viewportSize && !width)
    throw new Refusal('invalid_arguments', '--viewport-size takes WIDTHxHEIGHT, such as 1280x720.');
  const existing = (file: string): string => {
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return path.resolve(file);
    throw new Refusal('invalid_arguments', `There is no file ${path.resolve(file)}.`);
  };
  const preset = {
    device,
    viewport: width && height ? { width, height } : undefined,
    userAgent,
    storageState: storageState && existing(storageState),
    initScripts: initScript?.map(existing),
    testIdAttribute,
  };
  return Object.values(preset).some(Boolean) ? preset : undefined;
}

/** These hold for a whole browser, which other agents share. So a flag cannot change them, and must not be passed over. */
async function checkProfile(
  client: Client,
  { allowedOrigins, blockedOrigins, outputDir, proxyServer, profile }: Flags,
): Promise<void> {
  const list = (origins: string | undefined) =>
    origins
      ?.split(';')
      .map((origin) => origin.trim())
      .filter(Boolean)
      .sort();
  const wanted = {
    'policy.allowedOrigins': list(allowedOrigins),
    'policy.blockedOrigins': list(blockedOrigins),
    'files.folder': outputDir && path.resolve(outputDir),
    proxy: proxyServer,
  };
  const remedies: string[] = [];
  for (const [key, value] of Object.entries(wanted)) {
    if (value === undefined) continue;
    const { value: held, refusal } = await client.call({ command: 'config get', args: { key } });
    if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.next);
    const written = Array.isArray(value) ? JSON.stringify(value) : value;
    const blocksThem =
      key === 'policy.blockedOrigins' && [value].flat().every((origin) => (held as string[]).includes(origin));
    if (blocksThem || written === (Array.isArray(held) ? JSON.stringify(held.toSorted()) : held)) continue;
    remedies.push(`tabyard config set ${key} '${written}'${profile ? ` --profile ${profile}` : ''}`);
  }
  if (remedies.length === 0) return;
  throw new Refusal(
    'invalid_arguments',
    'Origins, the proxy and the folder for files are settings of the profile, which has others.',
    `run once: ${remedies.join(' && ')}`,
  );
}

async function serveHttp(client: Client, flags: Flags, selection: { lean: boolean; caps: string[] }): Promise<Receipt> {
  const receipt = await client.call({ command: 'http start', args: { port: flags.port }, budget: 0 });
  if (!receipt.ok) return receipt;
  const { url: origin, token } = receipt.value as { url: string; token: string };
  const url = `${origin}/mcp${queryOf({ ...flags, session: flags.session ?? (process.env.TABYARD_SESSION || undefined) }, selection)}`;
  const entry = { type: 'http', url, headers: { Authorization: `Bearer ${token}` } };
  const lines = [url, `Authorization: Bearer ${token}`, JSON.stringify({ mcpServers: { tabyard: entry } })];
  return {
    ...receipt,
    text: [...lines, 'The daemon serves it until: tabyard http stop'].join('\n'),
    value: { url, token },
  };
}
