import type { Protocol } from 'devtools-protocol';
import { CdpClosed, CdpError, type CdpSession } from '../../drivers/chromium/cdp/session.ts';
import { withoutLogin } from '../../parsers/address.ts';
import type { Operation } from '../../protocol/operation.ts';

export type Headers = Record<string, string>;

export interface Exchange {
  /** From 1, and never given twice in a tab. */
  index: number;
  method: string;
  url: string;
  type: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  durationMs?: number;
  status?: number;
  statusText?: string;
  mimeType?: string;
  protocol?: string;
  bytes?: number;
  error?: string;
  requestHeaders: Headers;
  responseHeaders?: Headers;
}

/** Headers as they went over the wire, cookies included, for each hop of a request. They are told in any order with it. */
interface Wire {
  sent: Headers[];
  received: Headers[];
}

interface Entry {
  wire: Wire;
  /** Its place in `wire`. */
  hop: number;
  exchange: Exchange;
  cdp: CdpSession;
  id: string;
  loaderId: string;
  timestamp: number;
  hasBody: boolean;
  /** Its id has passed to the request that followed. */
  redirected?: true;
}

const MOST_EXCHANGES = 400;
/** The latest requests are never dropped, however many failures there are to keep. */
const PROTECTED_EXCHANGES = 100;
const LONGEST_TEXT = 4000;

const bounded = (text: string): string =>
  text.length > LONGEST_TEXT ? structuredClone(`${text.slice(0, LONGEST_TEXT)}…`) : text;
const boundedHeaders = (headers: Protocol.Network.Headers): Headers =>
  Object.fromEntries(
    Object.entries(headers)
      .slice(0, 100)
      .map(([name, value]) => [name.toLowerCase(), bounded(String(value))]),
  );

/** Pictures, styles and the like that arrived. They seldom explain anything. */
export function isStatic({ type, status = 0, error }: Exchange): boolean {
  return !/^(XHR|Fetch|Document|EventSource|Ping)$/.test(type) && error === undefined && status < 400;
}

const noneDropped = () => ({ static: 0, other: 0 });

/** A tab's latest requests. Their bodies stay in the browser until they are asked for. */
export class RequestLog {
  private readonly entries: Entry[] = [];
  private readonly open = new Map<string, Entry>();
  private readonly wires = new Map<string, Wire>();
  private lastIndex = 0;
  private pageStart = 0;
  private dropped = { all: noneDropped(), page: noneDropped() };
  /** Whether the page was there before anybody listened, as in a claimed tab or after a restart of the daemon. */
  beganLate = true;

  list(allPages: boolean): Exchange[] {
    const listed = this.entries.filter(({ exchange }) => allPages || exchange.index >= this.pageStart);
    return listed.map(({ exchange, wire, hop }) => ({
      ...exchange,
      requestHeaders: wire.sent[hop] ?? exchange.requestHeaders,
      responseHeaders: wire.received[hop] ?? exchange.responseHeaders,
    }));
  }

  /** How many requests are missing from `list`. */
  droppedCount(allPages: boolean, withStatic: boolean): number {
    const count = this.dropped[allPages ? 'all' : 'page'];
    return count.other + (withStatic ? count.static : 0);
  }

  clear(): void {
    this.dropped = { all: noneDropped(), page: noneDropped() };
    this.beganLate = false;
    this.entries.length = 0;
    this.open.clear();
  }

  turnPage(loaderId: string): void {
    this.dropped.page = noneDropped();
    this.beganLate = false;
    this.pageStart = this.entries.find((entry) => entry.loaderId === loaderId)?.exchange.index ?? this.lastIndex + 1;
  }

  /** Whether a body was sent, so that one which `body` cannot give has been lost. */
  hadBody({ index, status = 204, method }: Exchange, of: 'request' | 'response'): boolean {
    const entry = this.entries.find(({ exchange }) => exchange.index === index);
    if (of === 'request') return entry?.hasBody === true;
    return !entry?.redirected && method !== 'HEAD' && status !== 204 && status !== 304;
  }

  /** Nothing if there was none, or the browser has dropped it, as it does those of earlier pages. */
  async body(op: Operation, { index }: Exchange, of: 'request' | 'response'): Promise<Buffer | undefined> {
    const entry = this.entries.find(({ exchange }) => exchange.index === index);
    if (!entry || (of === 'request' ? !entry.hasBody : entry.redirected)) return undefined;
    const { cdp, id: requestId } = entry;
    try {
      if (of === 'request') {
        const { postData, base64Encoded } = await cdp.send(op, 'Network.getRequestPostData', { requestId });
        return Buffer.from(postData, base64Encoded ? 'base64' : 'utf8');
      }
      const { body, base64Encoded } = await cdp.send(op, 'Network.getResponseBody', { requestId });
      return Buffer.from(body, base64Encoded ? 'base64' : 'utf8');
    } catch (error) {
      if (error instanceof CdpError || error instanceof CdpClosed) return undefined;
      throw error;
    }
  }

  follow(cdp: CdpSession): void {
    cdp.on('Network.requestWillBeSent', (event) => this.begin(cdp, event));
    cdp.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) =>
      this.wireOf(requestId).sent.push(boundedHeaders(headers)),
    );
    cdp.on('Network.responseReceivedExtraInfo', ({ requestId, headers }) =>
      this.wireOf(requestId).received.push(boundedHeaders(headers)),
    );
    cdp.on('Network.responseReceived', ({ requestId, response }) => {
      const entry = this.open.get(requestId);
      if (entry) answer(Object.assign(entry, { cdp }), response);
    });
    cdp.on('Network.loadingFinished', ({ requestId, timestamp, encodedDataLength }) =>
      this.end(requestId, timestamp, { bytes: encodedDataLength }),
    );
    cdp.on('Network.loadingFailed', ({ requestId, timestamp, errorText }) =>
      this.end(requestId, timestamp, { error: errorText.replace('net::', '') }),
    );
  }

  private begin(cdp: CdpSession, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId: id, request, redirectResponse, loaderId, timestamp } = event;
    if (request.url.startsWith('data:')) return;
    const redirected = this.open.get(id);
    if (redirected && redirectResponse) {
      answer(Object.assign(redirected, { redirected: true }), redirectResponse);
      this.end(id, timestamp, {});
    }
    const exchange: Exchange = {
      index: ++this.lastIndex,
      method: request.method,
      url: bounded(withoutLogin(request.url)),
      type: event.type ?? 'Other',
      startedAt: event.wallTime * 1000,
      requestHeaders: boundedHeaders(request.headers),
    };
    const hop = redirected ? redirected.hop + Number(event.redirectHasExtraInfo) : 0;
    // A redirect that the browser made up, as for HSTS, was never on the wire.
    if (redirected && !event.redirectHasExtraInfo) redirected.hop = -1;
    const entry = {
      exchange,
      wire: this.wireOf(id),
      hop,
      cdp,
      id,
      loaderId,
      timestamp,
      hasBody: request.hasPostData === true,
    };
    this.open.set(id, entry);
    if (this.entries.push(entry) > MOST_EXCHANGES) this.dropOne();
  }

  /** Drops the oldest of those that tell least: static files, then other successes, and failures last. */
  private dropOne(): void {
    const older = this.entries.slice(0, -PROTECTED_EXCHANGES);
    const successes = older.filter(({ exchange: { status, error } }) => status && status < 400 && !error);
    const entry = successes.find(({ exchange }) => isStatic(exchange)) ?? successes[0] ?? older[0];
    if (!entry) return;
    this.entries.splice(this.entries.indexOf(entry), 1);
    if (this.open.get(entry.id) === entry) this.open.delete(entry.id);
    const kind = entry.exchange.status && isStatic(entry.exchange) ? 'static' : 'other';
    this.dropped.all[kind]++;
    if (entry.exchange.index >= this.pageStart) this.dropped.page[kind]++;
  }

  private wireOf(id: string): Wire {
    const wire = this.wires.get(id) ?? { sent: [], received: [] };
    if (this.wires.set(id, wire).size > MOST_EXCHANGES) this.wires.delete(this.wires.keys().next().value as string);
    return wire;
  }

  private end(id: string, timestamp: number, outcome: Partial<Exchange>): void {
    const entry = this.open.get(id);
    this.open.delete(id);
    if (entry) Object.assign(entry.exchange, outcome, { durationMs: Math.round((timestamp - entry.timestamp) * 1000) });
  }
}

function answer(
  { exchange }: Entry,
  { status, statusText, mimeType, protocol, headers }: Protocol.Network.Response,
): void {
  Object.assign(exchange, { status, statusText, mimeType, protocol });
  exchange.responseHeaders = boundedHeaders(headers);
}
