import { grammar } from 'tabyard:catalogue';
import type { Receipt } from '../protocol/receipt.ts';
import type { CallOptions } from '../protocol/request.ts';
import { type CallControls, Client } from './client.ts';
import type { ConnectOptions } from './options.ts';

/** Each command's arguments, by the name of its method. The build fills it in from the declarations. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be merged into.
export interface CommandArgs {}

type Method<Args> = object extends Args
  ? (args?: Args, options?: CallOptions & CallControls) => Promise<Receipt>
  : (args: Args, options?: CallOptions & CallControls) => Promise<Receipt>;

/** A client with a method for each command: `tab new` is `tabNew`. Like `call`, they never reject. */
export type Tabyard = Pick<Client, 'call' | 'close'> & { [Name in keyof CommandArgs]: Method<CommandArgs[Name]> };

export const methodName = (command: string): string =>
  command.replace(/[ -](\w)/g, (_, letter) => letter.toUpperCase());

/** A client of one profile's daemon, which its first call finds or starts. */
export function connect(options: ConnectOptions = {}): Tabyard {
  const client = new Client(options);
  const methodFor =
    (command: string): Method<Record<string, unknown>> =>
    (args, { signal, onProgress, ...given } = {}) =>
      client.call({ ...given, command, args }, { signal, onProgress });
  return Object.assign(client, Object.fromEntries(grammar.map(({ name }) => [methodName(name), methodFor(name)])));
}
