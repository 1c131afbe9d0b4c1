import type { WebSocket } from 'ws';
import type { Services } from '../../../pipeline/call.ts';
import { ACCESS_ENDED } from '../../../protocol/dashboard.ts';
import { HttpRefusal } from '../guard.ts';
import type { Access } from './access-tokens.ts';
import { overviewOf } from './overview.ts';
import { Viewer } from './viewer.ts';

const MAX_VIEWERS = 100;
const ROUND_MS = 250;

/** The open dashboard pages. It looks at the sessions in rounds, so that no command has to tell it anything. */
export class Viewers {
  private readonly viewers = new Set<Viewer>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly services: Services) {}

  get isWatching(): boolean {
    return [...this.viewers].some(({ visible }) => visible);
  }

  attends(key: string): boolean {
    return [...this.viewers].some(({ held }) => held.has(key));
  }

  redraw(): void {
    if (this.viewers.size > 0) this.schedule(0);
  }

  assertRoom(): void {
    if (this.viewers.size >= MAX_VIEWERS) throw new HttpRefusal(503, 'too_large', 'Too many dashboards are open.');
  }

  add(socket: WebSocket, access: Access): void {
    const viewer = new Viewer(socket, access, this.services, () => this.schedule(0));
    this.viewers.add(viewer);
    socket.on('close', () => this.viewers.delete(viewer));
    this.schedule(0);
  }

  closeAll(): void {
    for (const viewer of this.viewers) viewer.close(ACCESS_ENDED);
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.round(), delayMs).unref();
  }

  private async round(): Promise<void> {
    try {
      const overview = await overviewOf(this.services);
      for (const viewer of this.viewers) viewer.update(overview);
    } catch (error) {
      this.services.profile.logFault(error);
    }
    if (this.isWatching) this.schedule(ROUND_MS);
  }
}
