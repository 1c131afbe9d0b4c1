import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../drivers/chromium/cdp/session.ts';
import { matchesGlob } from '../../parsers/glob.ts';
import { Operation } from '../../protocol/operation.ts';
import { Refusal } from '../../protocol/refusal.ts';

import type { Pretence, Screen } from './emulation.ts';

export interface Route {
  pattern: string;
  /** With a status or a body, the request is answered here. Otherwise it goes on, with its headers changed. */
  status?: number;
  body?: string;
  contentType?: string;
  headers?: Record<string, string>;
  removeHeaders?: string[];
  abort?: boolean;
}

const MOST_ROUTES = 200;
const MOST_SCRIPTS = 50;
const environments = new WeakMap<object, Environment>();

/** What all of one session's pages are given: mocked routes, a lost connection, scripts that run first. */
export class Environment {
  routes: Route[] = [];
  offline = false;
  scripts: string[] = [];
  testIdAttribute = 'data-testid';
  /** What each new tab begins with. */
  screen: Screen | undefined;
  pretence: Pretence = {};
  hasPreset = false;
  /** Each DevTools session of the pages, with the browser's ids for the scripts that it has. */
  private readonly sessions = new Map<CdpSession, Promise<string | undefined>[]>();

  static of(session: object): Environment {
    const environment = environments.get(session) ?? new Environment();
    environments.set(session, environment);
    return environment;
  }

  /** For a session that has ended, and whose pages are gone. */
  static forget(session: object): void {
    environments.delete(session);
  }

  /** Called before the page or frame runs. */
  follow(cdp: CdpSession): void {
    this.sessions.set(
      cdp,
      this.scripts.map((source) => addScript(cdp, source)),
    );
    cdp.onClose(() => this.sessions.delete(cdp));
    // Deprecated, but its successors need Chrome 142, and an attached browser may be older.
    if (this.offline) cdp.post('Network.emulateNetworkConditions', this.conditions);
    if (this.routes.length > 0) cdp.post('Fetch.enable', {});
    cdp.on('Fetch.requestPaused', (event) => this.routes.length > 0 && this.answer(cdp, event));
  }

  async setRoutes(op: Operation, routes: Route[]): Promise<void> {
    if (routes.length > MOST_ROUTES) throw new Refusal('too_large', `A session may have ${MOST_ROUTES} routes.`);
    this.routes = routes;
    await this.everywhere(op, (cdp) =>
      routes.length > 0 ? cdp.send(op, 'Fetch.enable', {}) : cdp.send(op, 'Fetch.disable'),
    );
  }

  async setOffline(op: Operation, offline: boolean): Promise<void> {
    this.offline = offline;
    await this.everywhere(op, (cdp) => cdp.send(op, 'Network.emulateNetworkConditions', this.conditions));
  }

  async addScript(op: Operation, source: string): Promise<void> {
    if (this.scripts.includes(source)) return;
    if (this.scripts.length >= MOST_SCRIPTS)
      throw new Refusal('too_large', `A session may have ${MOST_SCRIPTS} init scripts.`);
    this.scripts.push(source);
    await this.everywhere(op, async (cdp) => {
      const added = addScript(cdp, source);
      this.sessions.get(cdp)?.push(added);
      await added;
    });
  }

  async clearScripts(op: Operation): Promise<void> {
    this.scripts = [];
    await this.everywhere(op, async (cdp) => {
      for (const identifier of await Promise.all(this.sessions.get(cdp)?.splice(0) ?? [])) {
        if (identifier) await cdp.send(op, 'Page.removeScriptToEvaluateOnNewDocument', { identifier });
      }
    });
  }

  private get conditions(): Protocol.Network.EmulateNetworkConditionsRequest {
    return { offline: this.offline, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
  }

  /** A hung page takes the change when it wakes, and is not waited for. */
  private async everywhere(op: Operation, change: (cdp: CdpSession) => Promise<unknown>): Promise<void> {
    const changed = Promise.allSettled([...this.sessions.keys()].map(change));
    await op.attempt(3000, (wait) => wait.race(changed));
  }

  /** The latest route that matches decides. */
  private answer(cdp: CdpSession, { requestId, request }: Protocol.Fetch.RequestPausedEvent): void {
    const route = this.routes.findLast(({ pattern }) => matchesGlob(pattern, request.url));
    const listed = (headers: object) =>
      Object.entries(headers).map(([name, value]) => ({ name, value: String(value) }));
    if (!route) cdp.post('Fetch.continueRequest', { requestId });
    else if (route.abort) cdp.post('Fetch.failRequest', { requestId, errorReason: 'Failed' });
    else if (route.status === undefined && route.body === undefined) {
      const dropped = [...(route.removeHeaders ?? []), ...Object.keys(route.headers ?? {})].map((name) =>
        name.toLowerCase(),
      );
      const kept = listed(request.headers).filter(({ name }) => !dropped.includes(name.toLowerCase()));
      cdp.post('Fetch.continueRequest', { requestId, headers: [...kept, ...listed(route.headers ?? {})] });
    } else {
      // A mocked server of another origin has to allow the call, or the page would never see the answer.
      const allowing = request.headers.Origin && {
        'access-control-allow-origin': request.headers.Origin,
        'access-control-allow-credentials': 'true',
      };
      const responseHeaders = listed({
        ...allowing,
        'content-type': route.contentType ?? 'text/plain; charset=utf-8',
        ...route.headers,
      });
      const body = Buffer.from(route.body ?? '').toString('base64');
      cdp.post('Fetch.fulfillRequest', { requestId, responseCode: route.status ?? 200, responseHeaders, body });
    }
  }
}

function addScript(cdp: CdpSession, source: string): Promise<string | undefined> {
  return Operation.run({ timeoutMs: 60_000 }, (op) =>
    cdp.send(op, 'Page.addScriptToEvaluateOnNewDocument', { source }),
  ).then(
    ({ identifier }) => identifier,
    () => undefined,
  );
}
