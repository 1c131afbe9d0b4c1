import path from 'node:path';
import type { Environment } from '../platform/paths.ts';
import { Refusal } from '../protocol/refusal.ts';
import { type Hello, WIRE_VERSION } from '../protocol/wire.ts';
import type { ConnectOptions } from './options.ts';
import { type RemoteOptions, remoteFrom } from './remote.ts';

const DESKTOP_VARIABLES = [
  'PATH',
  'DISPLAY',
  'XAUTHORITY',
  'WAYLAND_DISPLAY',
  'XDG_RUNTIME_DIR',
  'XDG_CONFIG_HOME',
  'CHROME_CONFIG_HOME',
  'DBUS_SESSION_BUS_ADDRESS',
];

export function helloFrom(options: ConnectOptions & RemoteOptions, env: Environment): Hello {
  const browser = options.browser ?? (env.TABYARD_BROWSER || undefined);
  const desktop = DESKTOP_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  return {
    type: 'hello',
    wire: WIRE_VERSION,
    version: VERSION,
    build: BUILD_ID,
    daemonScript: path.join(import.meta.dirname, 'daemon.js'),
    launch: {
      browser: browser && /[\\/]/.test(browser) ? path.resolve(options.cwd ?? '', browser) : browser,
      headless: options.headless ?? headlessIn(env),
      remote: remoteFrom(options, env),
      env: Object.fromEntries(desktop),
    },
    boundSession: options.bindSession,
  };
}

function headlessIn({ TABYARD_HEADLESS: value }: Environment): boolean | undefined {
  if (!value) return undefined;
  if (/^(1|true|yes|on)$/i.test(value)) return true;
  if (/^(0|false|no|off)$/i.test(value)) return false;
  throw new Refusal('invalid_arguments', `TABYARD_HEADLESS is ${JSON.stringify(value)}, and must be 1 or 0.`);
}
