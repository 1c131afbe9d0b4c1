import type { Socket } from 'node:net';
import { Enforcement } from '../enforcement/enforcement.ts';
import { Oversight } from '../oversight/oversight.ts';
import { dispatch } from '../pipeline/pipeline.ts';
import { readMessages, writeMessage } from '../platform/channel.ts';
import { type Receipt, refusedReceipt } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import {
  type CallMessage,
  type ClientMessage,
  type Hello,
  type ProgressMessage,
  type ReceiptMessage,
  WIRE_VERSION,
} from '../protocol/wire.ts';
import type { Profile } from '../sessions/profile.ts';
import { HttpEndpoint } from './http/endpoint.ts';
import { isNewer } from './versions.ts';

/** How long a daemon that is leaving waits for its running calls. */
const DRAIN_LIMIT_MS = 10_000;

interface Connection {
  socket: Socket;
  hello: Hello;
  calls: Map<number, AbortController>;
  /** The calls that have not been answered. */
  running: Set<Promise<void>>;
}

/** Serves one profile's commands to local clients. */
export class Daemon {
  readonly enforcement: Enforcement;
  readonly endpoint: HttpEndpoint;
  readonly oversight: Oversight;
  lastActive = Date.now();
  private readonly running = new Set<Promise<void>>();
  private readonly connections = new Set<Connection>();
  private leaving = false;

  constructor(readonly profile: Profile) {
    this.enforcement = new Enforcement(profile);
    this.oversight = new Oversight(this);
    this.endpoint = new HttpEndpoint(this);
  }

  get busy(): boolean {
    return this.running.size > 0;
  }

  serve(socket: Socket): void {
    let connection: Connection | undefined;
    readMessages<ClientMessage>(socket, (message) => {
      if (message.type === 'hello') connection ??= this.greet(socket, message);
      else if (!connection) throw new Error('A client must begin with its hello.');
      else if (message.type === 'call') this.accept(connection, message);
      else connection.calls.get(message.id)?.abort(new Refusal('cancelled', 'The call was cancelled.'));
    });
    socket.on('close', () => connection && void this.part(connection));
  }

  /** Counts `start`'s work as a running call. Undefined, with nothing started, in a daemon that is leaving. */
  hold(start: () => Promise<void>): Promise<void> | undefined {
    if (this.leaving || this.profile.stopping) return undefined;
    const work = start().finally(() => {
      this.running.delete(work);
      this.lastActive = Date.now();
      if (this.profile.stopping) this.stop();
      else if (!this.profile.isDaemon) this.exitWhenDone();
    });
    this.running.add(work);
    return work;
  }

  /** Closes the browser, and then exits. */
  stop(): void {
    this.profile
      .stop()
      .catch((error) => this.profile.logFault(error))
      .then(() => this.exitWhenDone());
  }

  /** For a daemon whose socket has been removed: closes the launched browser over the connection that it still has. */
  abandon(): void {
    for (const { browser } of this.profile.allRunning) browser.quit?.();
    setImmediate(() => process.exit());
  }

  /** Exits without touching the browser. Calls that come meanwhile are left for their clients to send again. */
  exitWhenDone(): void {
    if (this.leaving) return;
    this.leaving = true;
    const exit = (): void => {
      try {
        if (this.profile.isDaemon) this.profile.rest();
      } finally {
        process.exit();
      }
    };
    setTimeout(exit, DRAIN_LIMIT_MS);
    void Promise.allSettled(this.running).then(exit);
  }

  private greet(socket: Socket, hello: Hello): Connection {
    if (this.profile.isDaemon && isNewer(hello)) {
      this.profile.log(`making way for tabyard ${hello.version} (${hello.build})`);
      this.exitWhenDone();
    }
    const connection: Connection = { socket, hello, calls: new Map(), running: new Set() };
    this.connections.add(connection);
    return connection;
  }

  private accept(connection: Connection, call: CallMessage): void {
    const work = this.hold(() => this.answer(connection, call));
    if (!work) return;
    connection.running.add(work);
    void work.finally(() => connection.running.delete(work));
  }

  private async answer({ socket, hello, calls }: Connection, call: CallMessage): Promise<void> {
    const { id, request, spareId } = call;
    const progress = (message: string) => writeMessage<ProgressMessage>(socket, { type: 'progress', id, message });
    const control = new AbortController();
    calls.set(id, control);
    const receipt: Receipt =
      hello.wire === WIRE_VERSION
        ? await dispatch(this, request, {
            wishes: hello.launch,
            spareId,
            control,
            gone: () => !socket.writable,
            progress: call.progress ? progress : undefined,
          })
        : refusedReceipt(spareId, request.session, mismatch(hello));
    calls.delete(id);
    const exiting = this.profile.stopping || !this.profile.isDaemon ? process.pid : undefined;
    await new Promise<void>((sent) =>
      writeMessage<ReceiptMessage>(socket, { type: 'receipt', id, receipt, exiting }, () => sent()),
    );
  }

  /** A client that has gone leaves its calls running. A session bound to it ends after them. */
  private async part(connection: Connection): Promise<void> {
    this.connections.delete(connection);
    const name = connection.hello.boundSession;
    if (name === undefined || !this.profile.isDaemon) return;
    await Promise.allSettled(connection.running);
    const session = this.profile.sessions.findLive(name);
    const stillBound = [...this.connections].some(({ hello }) => hello.boundSession === name);
    if (session && !stillBound && !this.leaving) await this.profile.retire(session);
  }
}

function mismatch({ version }: Hello): Refusal {
  const message = `This client is tabyard ${version}, which the running daemon (${VERSION}) cannot serve.`;
  return new Refusal('unsupported', message, 'upgrade or restart this client');
}
