import { useLayoutEffect, useRef } from 'preact/hooks';
import { ACCESS_ENDED, type DaemonMessage, type PersonMessage } from '../protocol/dashboard.ts';

const RECONNECT_MS = 1500;

export type LineState = 'connecting' | 'open' | 'lost' | 'ended';
type News = DaemonMessage | { type: 'state'; state: LineState };

/** The page's WebSocket to the daemon, which comes back after a restart. */
export class Line {
  private readonly listeners = new Set<(news: News) => void>();
  private socket = this.connect();

  /** What is said while the line is down is dropped: a click must not arrive a minute late. */
  send(message: PersonMessage): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  listen(listener: (news: News) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private connect(): WebSocket {
    const socket = new WebSocket(`${location.origin.replace('http', 'ws')}${location.pathname}${location.search}`);
    socket.onopen = () => this.tell({ type: 'state', state: 'open' });
    socket.onmessage = ({ data }) => this.tell(JSON.parse(data));
    socket.onclose = async ({ code }) => {
      const ended = code === ACCESS_ENDED || (await isTurnedAway());
      this.tell({ type: 'state', state: ended ? 'ended' : 'lost' });
      if (!ended) setTimeout(() => this.reconnect(), RECONNECT_MS);
    };
    return socket;
  }

  private reconnect(): void {
    this.socket = this.connect();
  }

  private tell(news: News): void {
    for (const listener of this.listeners) listener(news);
  }
}

/** A WebSocket does not say why it failed. */
async function isTurnedAway(): Promise<boolean> {
  const reply = await fetch(location.href, { method: 'HEAD' }).catch(() => undefined);
  return reply?.status === 401;
}

export function useNews(line: Line, listener: (news: News) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => line.listen((news) => latest.current(news)), [line]);
}
