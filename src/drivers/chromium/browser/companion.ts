import fs from 'node:fs';
import path from 'node:path';
import { unescape as decode } from 'node:querystring';
import { TargetClosed } from '../../../driver/errors.ts';
import { errorMessage } from '../../../platform/errors.ts';
import type { Log } from '../../../platform/log.ts';
import type { ProfilePaths } from '../../../platform/paths.ts';
import { readSettings } from '../../../platform/settings.ts';
import {
  type CancelledLogin,
  COMPANION_BINDING,
  COMPANION_GLOBAL,
  type CompanionApi,
  type ProxyLogin,
  type TabLook,
} from '../../../protocol/companion.ts';
import { Operation } from '../../../protocol/operation.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import { CdpError, type CdpSession } from '../cdp/session.ts';

const LOAD_LIMIT_MS = 15_000;
const POLL_MS = 10;

type Method = keyof CompanionApi;
type Answer<M extends Method> = Awaited<ReturnType<CompanionApi[M]>>;

/** The daemon's side of tabyard's extension in a browser. */
export interface Companion {
  onCancelledLogin?(login: CancelledLogin): void;
  /** The person has given one of their tabs to a session. */
  onHandedOver?(targetId: string, session: string): void;
  onTakenBack?(targetId: string): void;
  /** The sessions that a person may hand a tab to. */
  sessionNames?(): string[];
  /** Whether it is there. */
  ready(op: Operation): Promise<boolean>;
  own(targetId: string, look: TabLook | undefined): void;
  disown(targetId: string): void;
  /** Undefined if it is not there, or could not do it. */
  call<M extends Method>(
    op: Operation,
    method: M,
    ...args: Parameters<CompanionApi[M]>
  ): Promise<Answer<M> | undefined>;
}

/** The one that is loaded into a launched browser. A browser that will not load it is driven without. */
export class LoadedCompanion implements Companion {
  onCancelledLogin = (_login: CancelledLogin): void => {};
  /** Kept here too, for a worker that has to be started again. */
  private readonly owned = new Map<string, TabLook | undefined>();
  private worker: CdpSession | undefined;
  private loading: Promise<void> | undefined;

  constructor(
    private readonly cdp: CdpConnection,
    private readonly paths: ProfilePaths,
    private readonly log: Log,
  ) {}

  /** Whether it is there, after loading it if this is the first call or its worker has died. */
  async ready(op: Operation): Promise<boolean> {
    if (this.worker?.closed) this.loading = this.worker = undefined;
    this.loading ??= Operation.run({ timeoutMs: LOAD_LIMIT_MS }, (own) => this.load(own)).catch((error) =>
      this.log(`the companion extension did not load: ${errorMessage(error)}`),
    );
    await op.race(this.loading);
    return this.worker !== undefined;
  }

  own(targetId: string, look: TabLook | undefined): void {
    this.owned.set(targetId, look);
    this.post('own', targetId, look);
  }

  disown(targetId: string): void {
    this.owned.delete(targetId);
    this.post('disown', targetId);
  }

  async call<M extends Method>(
    op: Operation,
    method: M,
    ...args: Parameters<CompanionApi[M]>
  ): Promise<Answer<M> | undefined> {
    if (!this.worker || this.worker.closed) return undefined;
    const request = { expression: callText(method, args), awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.worker.send(op, 'Runtime.evaluate', request);
    return exceptionDetails ? undefined : result.value;
  }

  private post<M extends Method>(method: M, ...args: Parameters<CompanionApi[M]>): void {
    this.worker?.post('Runtime.evaluate', { expression: callText(method, args), returnByValue: true });
  }

  /** Loading replaces the one that an earlier daemon left, which may be of another version. */
  private async load(op: Operation): Promise<void> {
    // An extension's id follows from its folder, so every installation of tabyard must load it from the same one.
    fs.cpSync(path.join(import.meta.dirname, 'extension'), this.paths.companion, { recursive: true });
    const earlier = new Set((await this.workers(op)).map(({ targetId }) => targetId));
    const wish = { path: this.paths.companion, enableInIncognito: true };
    const { id } = await this.cdp.browser.send(op, 'Extensions.loadUnpacked', wish);
    let worker: CdpSession | undefined;
    while (!worker) {
      const found = (await this.workers(op)).find(
        ({ targetId, url }) => url.startsWith(`chrome-extension://${id}/`) && !earlier.has(targetId),
      );
      // A worker is not put to sleep while it is attached to.
      if (found) worker = await this.cdp.attach(op, found.targetId);
      else await op.pause(POLL_MS);
    }
    while (!(await hasStarted(op, worker))) await op.pause(POLL_MS);
    worker.on('Runtime.bindingCalled', ({ payload }) => this.onCancelledLogin(JSON.parse(payload)));
    await worker.send(op, 'Runtime.addBinding', { name: COMPANION_BINDING });
    this.worker = worker;
    for (const [targetId, look] of this.owned) this.post('own', targetId, look);
    const login = proxyLoginIn(readSettings(this.paths).proxy);
    if (login) await this.call(op, 'useProxyLogin', login);
  }

  private async workers(op: Operation) {
    const filter = [{ type: 'service_worker' }];
    return (await this.cdp.browser.send(op, 'Target.getTargets', { filter })).targetInfos;
  }
}

async function hasStarted(op: Operation, worker: CdpSession): Promise<boolean> {
  try {
    const expression = `'${COMPANION_GLOBAL}' in globalThis`;
    return (await worker.send(op, 'Runtime.evaluate', { expression })).result.value === true;
  } catch (error) {
    if (error instanceof CdpError) return false;
    throw error instanceof TargetClosed ? new Error('its worker stopped') : error;
  }
}

function callText(method: Method, args: unknown[]): string {
  return `${COMPANION_GLOBAL}.${method}(...${JSON.stringify(args)})`;
}

function proxyLoginIn(proxy: string | undefined): ProxyLogin | undefined {
  if (proxy === undefined) return undefined;
  const { hostname, username, password } = new URL(proxy);
  if (!username) return undefined;
  // Unlike decodeURIComponent, this leaves a stray "%" in a password as it is.

  return { host: hostname.replace(/^\[|\]$/g, ''), username: decode(username), password: decode(password) };
}
