/// <reference lib="esnext.disposable" preserve="true" />
import { grammar } from 'tabyard:catalogue';
import { methodName } from '../protocol/catalogue.ts';
import { newSessionName } from '../protocol/identity.ts';
import type { CallOptions } from '../protocol/request.ts';
import { type CallControls, type CallRequest, Client } from './client.ts';
import type { ConnectOptions } from './options.ts';
import { type DoneReceipt, type Receipt, RefusalError } from './receipts.ts';

/** Each command's arguments, by the name of its method. The build fills it in from the declarations. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be merged into.
export interface CommandArgs {}

/** Each command's `value`, in the same way. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be merged into.
export interface CommandResults {}

type Answer<Value, Throws> = Promise<Throws extends true ? DoneReceipt<Value> : Receipt<Value>>;

type Method<Args, Options, Result> =
  Record<string, never> extends Args
    ? (args?: Args, options?: Options & CallControls) => Result
    : (args: Args, options?: Options & CallControls) => Result;

/** A method for each command: `tab new` is `tabNew`. */
type Methods<Options, Throws> = {
  [Name in keyof CommandArgs]: Method<
    CommandArgs[Name],
    Options,
    Answer<CommandResults[Name & keyof CommandResults], Throws>
  >;
};

export interface SessionOptions<Throws extends boolean = boolean> {
  /** Default: a new one. */
  name?: string | undefined;
  /** Gives it throw-away cookies of its own. */
  isolated?: boolean | undefined;
  /** A refusal rejects with a `RefusalError`. */
  throws?: Throws;
}

/** A session that ends with `end`, with `await using`, with its client, or with this process. */
export type Session<Throws extends boolean = false> = Omit<
  Methods<Omit<CallOptions, 'session'>, Throws>,
  'sessionRename'
> & {
  readonly name: string;
  call(request: Omit<CallRequest, 'session'>, controls?: CallControls): Answer<unknown, Throws>;
  end(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
};

/** A client of one profile's daemon. No method rejects: whatever goes wrong is a receipt with a refusal. */
export type Tabyard = Methods<CallOptions, false> & {
  /** Runs a command or an MCP tool by name. */
  call(request: CallRequest, controls?: CallControls): Promise<Receipt>;
  session<Throws extends boolean = false>(options?: SessionOptions<Throws>): Session<Throws>;
  /** Lets go of the daemon. Calls that have reached it run on, and then this client's `session` objects end. */
  close(): void;
};

type Call = (request: CallRequest, controls?: CallControls) => Promise<Receipt>;

function methodsOver(call: Call) {
  const methodFor =
    (command: string) =>
    (args?: Record<string, unknown>, { signal, onProgress, ...given }: CallOptions & CallControls = {}) =>
      call({ ...given, command, args }, { signal, onProgress });
  return { ...Object.fromEntries(grammar.map(({ name }) => [methodName(name), methodFor(name)])), call };
}

/** The first call finds or starts the daemon. */
export function connect(options: ConnectOptions = {}): Tabyard {
  const shared = new Client(options);
  const clients = new Set([shared]);

  /** It has a connection of its own, by which the daemon knows when it has been left. */
  function session<Throws extends boolean>(given: SessionOptions<Throws> = {}): Session<Throws> {
    const { name = newSessionName('job'), isolated = options.isolated, throws } = given;
    const client = new Client({ ...options, isolated, session: name, bindSession: name });
    if (clients.has(shared)) clients.add(client);
    else client.close();
    const call: Call = async (request, controls) => {
      const receipt = (await client.call(request, controls)) as Receipt;
      if (throws && !receipt.ok) throw new RefusalError(receipt);
      return receipt;
    };
    async function end(): Promise<void> {
      await client.call({ command: 'session end' });
      client.close();
      clients.delete(client);
    }
    return { ...methodsOver(call), name, end, [Symbol.asyncDispose]: end } as Session<Throws>;
  }

  function close(): void {
    for (const client of clients) client.close();
    clients.clear();
  }

  return { ...methodsOver((request, controls) => shared.call(request, controls) as Promise<Receipt>), session, close };
}
