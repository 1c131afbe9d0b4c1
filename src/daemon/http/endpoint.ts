import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Endpoint, EndpointOptions, OpenEndpoint } from '../../commands/define.ts';
import type { Caller, Services } from '../../pipeline/call.ts';
import { dispatch } from '../../pipeline/pipeline.ts';
import { errorMessage } from '../../platform/errors.ts';
import type { Stored } from '../../platform/formats.ts';
import { readStored, writeStored } from '../../platform/stored.ts';
import { newRequestId } from '../../protocol/identity.ts';
import { type Receipt, refusedReceipt } from '../../protocol/receipt.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Request } from '../../protocol/request.ts';
import { commandsRoute, type Run } from './commands-route.ts';
import { DashboardServer } from './dashboard/dashboard.ts';
import { isSameToken } from './guard.ts';
import { mcpRoute } from './mcp-route.ts';
import { GuardedServer } from './server.ts';

const ADVICE = 'tabyard http start, which prints it';

/** What the endpoint needs of the daemon. */
interface Host extends Services {
  hold(start: () => Promise<void>): Promise<void> | undefined;
}

/** The profile's HTTP endpoint. Its port and token are kept, so that clients' settings outlive a daemon. */
export class HttpEndpoint implements Endpoint {
  readonly dashboard: DashboardServer;
  private readonly file: string;
  private listening: { server: GuardedServer; stored: Stored<'endpoint'> } | undefined;
  private changing: Promise<unknown> = Promise.resolve();

  constructor(private readonly host: Host) {
    this.file = path.join(host.profile.paths.folder, 'http.json');
    const { folder: cwd } = host.profile.paths;
    this.dashboard = new DashboardServer(host, (request) => this.run({ ...request, cwd }, { wishes: { env: {} } }));
  }

  /** Whether somebody may call, or is watching. */
  get isOpen(): boolean {
    return this.listening !== undefined || this.dashboard.isWatched;
  }

  /** Listens again where the last daemon did. */
  async resume(): Promise<void> {
    await this.inTurn(async () => {
      const stored = readStored(this.file, 'endpoint');
      if (stored) await this.listen(stored);
    }).catch((error) => this.host.profile.log(`the HTTP endpoint stays closed: ${errorMessage(error)}`));
    await this.dashboard.resume();
  }

  open(options: EndpointOptions): Promise<OpenEndpoint> {
    return this.inTurn(async () => {
      const known = this.listening?.stored ?? readStored(this.file, 'endpoint');
      const token = known?.token ?? randomBytes(24).toString('base64url');
      const stored = await this.listen({ ...options, token, port: options.port || (known?.port ?? 0) });
      writeStored(this.file, 'endpoint', stored);
      return { url: `http://127.0.0.1:${stored.port}`, token };
    });
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      fs.rmSync(this.file, { force: true });
      await this.switchTo(undefined);
    });
  }

  private inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.changing.then(change);
    this.changing = done.catch(() => {});
    return done;
  }

  private async listen(wanted: Stored<'endpoint'>): Promise<Stored<'endpoint'>> {
    if (this.listening?.stored.port === wanted.port) return Object.assign(this.listening.stored, wanted);
    const stored = { ...wanted };
    const authenticator = {
      accessFor: (token: string) => isSameToken(token, stored.token) || undefined,
      advice: ADVICE,
    };
    const server = new GuardedServer<unknown>(authenticator, (error) => this.host.profile.logFault(error));
    const run: Run = (request, caller) =>
      this.run({ ...request, cwd: stored.cwd }, { ...caller, wishes: stored.wishes });
    server.routes.set('/mcp', mcpRoute(run)).set('/v1', commandsRoute(run));
    stored.port = await server.listen(wanted.port);
    await this.switchTo({ server, stored });
    return stored;
  }

  private async switchTo(listening: HttpEndpoint['listening']): Promise<void> {
    this.listening?.server.close();
    this.listening = listening;
    this.host.enforcement.policy.endpointPort = listening?.stored.port;
    await this.host.enforcement.refresh();
  }

  private run(request: Request, given: Partial<Caller> & Pick<Caller, 'wishes'>): Promise<Receipt> {
    const caller: Caller = { spareId: newRequestId(), control: new AbortController(), gone: () => false, ...given };
    return new Promise((answer) => {
      // One more turn of the loop lets the reply out of a daemon that waits for this call in order to exit.
      const work = () =>
        dispatch(this.host, request, caller)
          .then(answer)
          .then(() => setImmediate());
      if (this.host.hold(work)) return;
      const leaving = new Refusal('browser_unavailable', 'tabyard is stopping. Nothing was sent.');
      answer(refusedReceipt(request.requestId ?? caller.spareId, request.session, leaving));
    });
  }
}
