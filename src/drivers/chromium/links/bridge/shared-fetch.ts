import type { Protocol } from 'devtools-protocol';
import type { Send, Share } from './share.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

interface Held {
  paused: Paused;
  /** Those that have yet to let it pass. The first of them has it now. */
  judges: Share[];
  changes: object;
}

/** One target's interception, among several sessions: a request goes past each whose patterns match it, in turn. */
export class SharedFetch {
  private readonly wishes = new Map<Share, Protocol.Fetch.EnableRequest>();
  private readonly held = new Map<string, Held>();

  constructor(private readonly send: Send) {}

  command(share: Share, method: string, params: Record<string, unknown>, answer: Parameters<Send>[2]): void {
    const requestId = String(params.requestId);
    const held = this.held.get(requestId);
    if (method === 'Fetch.enable') {
      this.wishes.set(share, params);
      this.apply(answer);
    } else if (method === 'Fetch.disable') this.leave(share, answer);
    else if (method === 'Fetch.continueRequest' && held) {
      Object.assign(held.changes, params);
      held.judges.shift();
      this.passOn(held, answer);
    } else {
      if (/^Fetch\.(fail|fulfill|continue)/.test(method)) this.held.delete(requestId);
      this.send(method, params, answer);
    }
  }

  event(method: string, params: unknown): void {
    const wishes = [...this.wishes].reverse();
    if (method !== 'Fetch.requestPaused') {
      wishes.find(([, wish]) => wish.handleAuthRequests)?.[0].emit(method, params);
      return;
    }
    const paused = params as Paused;
    const judges = wishes.filter(([, wish]) => patternsOf(wish).some((each) => matches(each, paused)));
    const held = { paused, judges: judges.map(([share]) => share), changes: {} };
    this.held.set(paused.requestId, held);
    this.passOn(held);
  }

  leave(share: Share, answer?: Parameters<Send>[2]): void {
    if (!this.wishes.delete(share)) return void answer?.({ result: {} });
    for (const held of this.held.values()) {
      const [current] = held.judges;
      held.judges = held.judges.filter((judge) => judge !== share);
      if (current === share) this.passOn(held);
    }
    this.apply(answer);
  }

  private passOn({ paused, judges: [next], changes }: Held, answer?: Parameters<Send>[2]): void {
    if (next) {
      answer?.({ result: {} });
      const { url = paused.request.url } = changes as { url?: string };
      next.emit('Fetch.requestPaused', { ...paused, request: { ...paused.request, url } });
      return;
    }
    this.held.delete(paused.requestId);
    this.send('Fetch.continueRequest', { ...changes, requestId: paused.requestId }, answer);
  }

  private apply(answer?: Parameters<Send>[2]): void {
    const wishes = [...this.wishes.values()];
    const handleAuthRequests = wishes.some((wish) => wish.handleAuthRequests);
    if (wishes.length === 0) this.send('Fetch.disable', {}, answer);
    else this.send('Fetch.enable', { patterns: wishes.flatMap(patternsOf), handleAuthRequests }, answer);
  }
}

function patternsOf({ patterns = [{}] }: Protocol.Fetch.EnableRequest): Protocol.Fetch.RequestPattern[] {
  return patterns;
}

function matches(
  { urlPattern = '*', resourceType, requestStage }: Protocol.Fetch.RequestPattern,
  paused: Paused,
): boolean {
  const isAnswered = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
  if (isAnswered !== (requestStage === 'Response')) return false;
  if (resourceType && resourceType !== paused.resourceType) return false;
  // Loosely, by its literal parts. A session that is shown a request too many lets it pass.
  return urlPattern.split(/[*?\\]/).every((part) => paused.request.url.includes(part));
}
