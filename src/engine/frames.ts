import { randomBytes } from 'node:crypto';
import inPageSource from 'tabyard:in-page';
import { CdpClosed, CdpError, type CdpSession } from '../drivers/chromium/cdp/session.ts';
import { Operation } from '../protocol/operation.ts';
import type { FrameSlot } from '../protocol/page-tree.ts';
import { isRefusal } from '../protocol/refusal.ts';
import type { TabState } from './state.ts';
import { DocumentGone, NUMBERS_PER_WORLD, World } from './world.ts';

/** A page can outlive a daemon, whose code and handles are then still in a world of the old name. */
const WORLD_NAME = `tabyard-${randomBytes(4).toString('hex')}`;
const NEW_WORLD_LIMIT_MS = 3000;
const MOST_RETRIES = 5;

/** A tab's documents, in whichever processes they run. */
export class Frames {
  /** The tab's own session, and one for each frame that runs in another process. By frame id. */
  private readonly sessions = new Map<string, CdpSession>();
  private readonly byFrame = new Map<string, World>();
  private readonly bySerial = new Map<number, World>();
  private lastSerial = 0;

  /** `prepare` is given each session before its frames run. */
  constructor(
    private readonly mainId: string,
    private readonly state: TabState,
    private readonly prepare: (cdp: CdpSession) => void,
  ) {}

  get worlds(): World[] {
    return [...this.byFrame.values()].filter((world) => !world.gone);
  }

  has(frameId: string): boolean {
    return frameId === this.mainId || this.sessions.has(frameId) || this.byFrame.has(frameId);
  }

  /** The document that a handle is from, if it is still there. */
  worldOf(handle: number): World | undefined {
    const world = this.bySerial.get(Math.floor(handle / NUMBERS_PER_WORLD));
    return world?.gone ? undefined : world;
  }

  async main(op: Operation): Promise<World> {
    for (let tries = 0; tries < MOST_RETRIES; tries++) {
      const world = await this.worldIn(op, this.mainId, this.state.cdp);
      if (world) return world;
    }
    throw new DocumentGone();
  }

  /** Runs `work` on the main document, and again on the next one if it goes meanwhile. */
  async inMain<T>(op: Operation, work: (world: World) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await work(await this.main(op));
      } catch (error) {
        if (!(error instanceof DocumentGone) || tries === MOST_RETRIES) throw error;
      }
    }
  }

  /** Runs `work` on a child frame's document. Gives nothing if that is missing, hung, or goes meanwhile. */
  async inChild<T>(op: Operation, parent: World, slot: FrameSlot, work: (world: World) => Promise<T>) {
    const cdp = this.sessions.get(slot.id) ?? parent.cdp;
    try {
      const world = await this.worldIn(op, slot.id, cdp, NEW_WORLD_LIMIT_MS);
      if (!world || world.stalled) return undefined;
      world.owner = { world: parent, key: slot.owner };
      return await work(world);
    } catch (error) {
      const hangsAlone = isRefusal(error, 'page_unresponsive') && cdp !== parent.cdp && !this.state.crashed;
      if (error instanceof DocumentGone || hangsAlone) return undefined;
      throw error;
    }
  }

  follow(cdp: CdpSession, frameId: string): void {
    this.sessions.set(frameId, cdp);
    const own = new Map<string, number>();
    const drop = (uniqueId: string): void => {
      this.drop(own.get(uniqueId));
      own.delete(uniqueId);
    };
    const dropAll = (): void => {
      for (const uniqueId of own.keys()) drop(uniqueId);
    };
    cdp.on('Runtime.executionContextCreated', ({ context }) => {
      if (context.name !== WORLD_NAME) return;
      const serial = ++this.lastSerial;
      const world = new World(cdp, context.auxData.frameId, context, serial * NUMBERS_PER_WORLD, this.state);
      own.set(context.uniqueId, serial);
      this.bySerial.set(serial, world);
      this.byFrame.set(world.frameId, world);
      this.state.recheck();
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextUniqueId }) => drop(executionContextUniqueId));
    cdp.on('Runtime.executionContextsCleared', dropAll);
    cdp.on('Inspector.targetCrashed', () => cdp !== this.state.cdp && dropAll());
    cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = cdp.connection.session(sessionId);
      if (child && targetInfo.type === 'iframe') this.follow(child, targetInfo.targetId);
      else {
        // Workers are paused for us too, even where a filter would leave them out.
        // A service worker stays paused if it is let go before it has answered.
        void Operation.run({ timeoutMs: 30_000 }, async (op) => child?.send(op, 'Runtime.runIfWaitingForDebugger'))
          .catch(() => {})
          .then(() => cdp.post('Target.detachFromTarget', { sessionId }));
      }
    });
    cdp.onClose(() => {
      if (this.sessions.get(frameId) === cdp) this.sessions.delete(frameId);
      dropAll();
    });
    this.prepare(cdp);
    cdp.post('Page.addScriptToEvaluateOnNewDocument', { source: inPageSource, worldName: WORLD_NAME });
    cdp.post('Target.setAutoAttach', {
      autoAttach: true,
      flatten: true,
      waitForDebuggerOnStart: true,
    });
    cdp.start();
  }

  private async worldIn(op: Operation, frameId: string, cdp: CdpSession, limitMs?: number): Promise<World | undefined> {
    const known = (): World | undefined => {
      const world = this.byFrame.get(frameId);
      return world?.gone || world?.cdp !== cdp ? undefined : world;
    };
    if (known()) return known();
    const create = (inner: Operation) =>
      cdp.send(inner, 'Page.createIsolatedWorld', { frameId, worldName: WORLD_NAME });
    await this.state.answer(op, create, limitMs).catch((error) => {
      const isFrameGone = error instanceof CdpError || (error instanceof CdpClosed && cdp !== this.state.cdp);
      if (!isFrameGone) throw error;
    });
    return known();
  }

  private drop(serial = 0): void {
    const world = this.bySerial.get(serial);
    if (!world) return;
    world.gone = true;
    this.bySerial.delete(serial);
    if (this.byFrame.get(world.frameId) === world) this.byFrame.delete(world.frameId);
    this.state.recheck();
  }
}
