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
import type { ServeOrder } from '../../protocol/wire.ts';
import { commandsRoute, type Run } from './commands-route.ts';
import { DashboardServer } from './dashboard/dashboard.ts';
import { HttpFiles } from './files.ts';
import { isSameToken } from './guard.ts';
import { mcpRoute } from './mcp-route.ts';
import { GuardedServer } from './server.ts';

const ADVICE = 'tabyard http start, which prints it';
const ASSETS = new Map([['/health', { text: '{"ok":true}\n', type: 'application/json' }]]);

/** What the endpoint needs of the daemon. */
interface Host extends Services {
  hold(start: () => Promise<void>): Promise<void> | undefined;
}

/** The profile's HTTP endpoint. Its port and token are kept, so that clients' settings outlive a daemon. */
export class HttpEndpoint implements Endpoint {
  readonly dashboard: DashboardServer;
  private readonly file: string;
  private readonly files: HttpFiles;
  /** Set in the foreground. */
  private order: ServeOrder | undefined;
  private listening: { server: GuardedServer; stored: Stored<'endpoint'> } | undefined;
  private changing: Promise<unknown> = Promise.resolve();

  constructor(private readonly host: Host) {
    this.file = path.join(host.profile.paths.folder, 'http.json');
    this.files = new HttpFiles(host.profile);
    this.dashboard = new DashboardServer(host);
  }

  /** Whether somebody may call, or is watching. */
  get isOpen(): boolean {
    return this.listening !== undefined || this.dashboard.isWatched;
  }

  /** Listens as `tabyard serve` has ordered, or else where the last daemon did. */
  async resume(order?: ServeOrder): Promise<void> {
    this.order = order;
    await this.inTurn(async () => {
      const stored = readStored(this.file, 'endpoint');
      if (order) await this.serve(order, stored);
      else if (stored) await this.listen(stored);
    }).catch((error) => {
      if (order) throw error;
      this.host.profile.log(`the HTTP endpoint stays closed: ${errorMessage(error)}`);
    });
    await this.dashboard.resume();
  }

  open(options: EndpointOptions): Promise<OpenEndpoint> {
    return this.inTurn(async () => {
      const known = this.listening?.stored ?? readStored(this.file, 'endpoint');
      const token = known?.token ?? newToken();
      const stored = await this.listen({ ...options, token, port: options.port || (known?.port ?? 0) });
      if (!this.order) writeStored(this.file, 'endpoint', stored);
      return { url: `http://127.0.0.1:${stored.port}`, token };
    });
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      fs.rmSync(this.file, { force: true });
      await this.switchTo(undefined);
    });
  }

  /** Nothing is stored, so that no later daemon opens the port unasked. */
  private async serve(order: ServeOrder, known: Stored<'endpoint'> | undefined): Promise<void> {
    const { cwd, wishes, host = '127.0.0.1', token = known?.token ?? newToken() } = order;
    const { port } = await this.listen({ cwd, wishes, token, port: order.port ?? known?.port ?? 0 });
    const { log } = this.host.profile;
    log(`serving http://${host.includes(':') ? `[${host}]` : host}:${port}`);
    if (!order.token) log(`Authorization: Bearer ${token}`);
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
    const server = new GuardedServer<unknown>(authenticator, (error) => this.host.profile.logFault(error), ASSETS);
    const run: Run = async (request, caller) => {
      const began = performance.now();
      const receipt = await this.run({ ...request, cwd: stored.cwd }, { ...caller, wishes: stored.wishes });
      this.files.offer(receipt);
      if (this.order) this.host.profile.log(callText(request, receipt, performance.now() - began));
      return receipt;
    };
    server.routes.set('/mcp', mcpRoute(run)).set('/v1', commandsRoute(run, this.files));
    server.furtherOrigins = () =>
      (this.order?.allowedHosts ?? []).map((name) => `http://${name}${/:\d+$/.test(name) ? '' : `:${stored.port}`}`);
    stored.port = await server.listen(wanted.port, this.order?.host);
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

function newToken(): string {
  return randomBytes(24).toString('base64url');
}

/** The log's line for a call. It has no argument and nothing of the page. */
function callText({ command }: Pick<Request, 'command'>, { session, requestId, refusal }: Receipt, ms: number): string {
  const facts = { command, session, requestId, outcome: refusal?.code ?? 'ok', ms: Math.round(ms) };
  return `call ${JSON.stringify(facts)}`;
}
