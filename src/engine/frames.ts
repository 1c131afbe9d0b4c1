import type { Document } from '../driver/document.ts';
import type { Operation } from '../protocol/operation.ts';
import type { FrameSlot } from '../protocol/page-tree.ts';
import { isRefusal } from '../protocol/refusal.ts';
import type { TabState } from './state.ts';
import { DocumentGone, NUMBERS_PER_WORLD, World } from './world.ts';

const NEW_WORLD_LIMIT_MS = 3000;
const MOST_RETRIES = 5;

/** A tab's documents, in whichever processes they run. */
export class Frames {
  private readonly byDocument = new Map<Document, World>();
  private readonly bySerial = new Map<number, World>();
  private lastSerial = 0;

  constructor(
    private readonly state: TabState,
    private readonly isOpen: (origin: string) => boolean,
  ) {
    state.page.on('document', (document) => this.add(document));
    state.page.on('documentClosed', (document) => this.drop(document));
  }

  /** The latest document of each frame. */
  get worlds(): World[] {
    return [...new Map([...this.byDocument].map(([{ frameId }, world]) => [frameId, world])).values()];
  }

  /** The document that a handle is from, if it is still there. */
  worldOf(handle: number): World | undefined {
    return this.bySerial.get(Math.floor(handle / NUMBERS_PER_WORLD));
  }

  async main(op: Operation): Promise<World> {
    for (let tries = 0; tries < MOST_RETRIES; tries++) {
      const world = await this.worldIn(op, this.state.page.id);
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

  /** Runs `work` on a child frame's document. Gives nothing if that is missing, hung or closed by the policy, or goes meanwhile. */
  async inChild<T>(op: Operation, parent: World, slot: FrameSlot, work: (world: World) => Promise<T>) {
    const hasOwnProcess = this.state.page.frames.hasOwnProcess(slot.id);
    try {
      const world = await this.worldIn(op, slot.id, parent.document, NEW_WORLD_LIMIT_MS);
      if (!world || world.stalled || !this.isOpen(world.document.origin)) return undefined;
      world.owner = { world: parent, key: slot.owner };
      return await work(world);
    } catch (error) {
      const hangsAlone = isRefusal(error, 'page_unresponsive') && hasOwnProcess && !this.state.crashed;
      if (error instanceof DocumentGone || hangsAlone) return undefined;
      throw error;
    }
  }

  private async worldIn(
    op: Operation,
    frameId: string,
    parent?: Document,
    limitMs?: number,
  ): Promise<World | undefined> {
    const { frames } = this.state.page;
    if (!frames.documentIn(frameId, parent))
      await this.state.answer(op, (inner) => frames.createWorld(inner, frameId, parent), limitMs);
    const document = frames.documentIn(frameId, parent);
    return document && this.byDocument.get(document);
  }

  private add(document: Document): void {
    const serial = ++this.lastSerial;
    const world = new World(document, serial * NUMBERS_PER_WORLD, this.state);
    this.bySerial.set(serial, world);
    this.byDocument.set(document, world);
    this.state.recheck();
  }

  private drop(document: Document): void {
    const world = this.byDocument.get(document);
    if (!world) return;
    world.gone = true;
    this.byDocument.delete(document);
    this.bySerial.delete(world.base / NUMBERS_PER_WORLD);
    this.state.recheck();
  }
}
