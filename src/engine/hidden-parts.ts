// What only the browser can see of a document: closed shadow roots, frames' ids, and listeners.
import type { Operation } from '../protocol/operation.ts';
import type { Probing, Progress } from '../protocol/page-api.ts';
import type { World } from './world.ts';

/** Each round can uncover closed roots within those of the last. */
const MOST_ROUNDS = 8;
const POINTER_EVENTS = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup|contextmenu)$/;
/** A framework's root listens for every event there is, on behalf of what is in it. */
const MOST_TYPES_OF_A_CONTROL = 20;
const MOST_NEW_LISTENERS = 1500;
/** A listener mostly comes with a change, an action or a script that has loaded. A timer can add one too. */
const LISTENERS_FRESH_MS = 10_000;

interface SerialisedNode {
  value?: { backendNodeId: number; frameId?: string; shadowRoot?: SerialisedNode | null };
}

interface KnownListeners {
  documentId: string;
  nodes: Set<number>;
  changes: number;
  at: number;
}

const knownListeners = new WeakMap<World, KnownListeners>();

/** Asks again for as long as looking into the elements that the answer met turns up something. */
export async function probed<T extends Probing>(op: Operation, world: World, ask: () => Promise<T>): Promise<T> {
  let answer = await ask();
  for (let round = 0; round < MOST_ROUNDS && answer.unprobed && (await probe(op, world)); round++) answer = await ask();
  return answer;
}

/** Deep serialisation shows a closed root at a fraction of the cost of asking for the whole DOM. */
async function probe(op: Operation, world: World): Promise<boolean> {
  const additionalParameters = { includeShadowTree: 'all', maxNodeDepth: 0 };
  const serializationOptions = { serialization: 'deep', maxDepth: 1, additionalParameters } as const;
  const { deepSerializedValue, objectId } = await world.run(op, '() => tabyard.takeUnprobed()', {
    serializationOptions,
  });
  if (objectId) world.cdp.post('Runtime.releaseObject', { objectId });
  const nodes = (deepSerializedValue?.value ?? []) as SerialisedNode[];
  const frameIds = nodes.map(({ value }) => value?.frameId ?? null);
  const roots = nodes.flatMap(({ value }) => (value?.frameId ? [] : (value?.shadowRoot?.value?.backendNodeId ?? [])));
  if (roots.length === 0 && !frameIds.some(Boolean)) return false;
  await world.handOver(op, 'noteProbed', roots, () => [frameIds]);
  return true;
}

/** A walk that has been told of the page's listeners, or else is made again. */
export async function withListeners<T extends { progress: Progress }>(
  op: Operation,
  world: World,
  walk: () => Promise<T>,
): Promise<T> {
  const known = knownListeners.get(world);
  if (!known) await syncListeners(op, world, (await world.call(op, 'progress')).changes);
  else if (Number.isNaN(known.changes)) {
    // They have to be asked for in any case, so both questions go out together.
    const [walked, isNews] = await Promise.all([walk(), syncListeners(op, world, Number.NaN)]);
    Object.assign(knownListeners.get(world) ?? {}, { changes: walked.progress.changes });
    return isNews ? walk() : walked;
  }
  const walked = await walk();
  return (await syncListeners(op, world, walked.progress.changes)) ? walk() : walked;
}

export function doubtListeners(world: World): void {
  const known = knownListeners.get(world);
  if (known) known.changes = Number.NaN;
}

/** Tells the document which of its elements listen for the pointer. Says whether that was news to it. */
export async function syncListeners(op: Operation, world: World, changes: number): Promise<boolean> {
  const known = knownListeners.get(world);
  if (known?.changes === changes && performance.now() - known.at < LISTENERS_FRESH_MS) return false;
  const documentId = known?.documentId ?? (await pageDocumentOf(op, world));
  const listening = await listeningNodes(op, world, documentId);
  const nodes = known?.nodes ?? new Set();
  const gone = [...nodes].filter((id) => !listening.has(id));
  const added = [...listening].filter((id) => !nodes.has(id)).slice(0, MOST_NEW_LISTENERS);
  if (gone.length + added.length > 0) await world.handOver(op, 'noteListeners', added, (found) => [gone, found]);
  for (const id of gone) nodes.delete(id);
  for (const id of added) nodes.add(id);
  knownListeners.set(world, { documentId, nodes, changes, at: performance.now() });
  return gone.length + added.length > 0;
}

/** The document as the page's own world has it. Asked about our world's, the renderer crashes after some calls. */
async function pageDocumentOf(op: Operation, world: World): Promise<string> {
  const { objectId } = await world.run(op, '() => document', {});
  return world.ask(op, async (inner) => {
    const { backendNodeId } = (await world.cdp.send(inner, 'DOM.describeNode', { objectId })).node;
    return (await world.cdp.send(inner, 'DOM.resolveNode', { backendNodeId })).object.objectId ?? '';
  });
}

async function listeningNodes(op: Operation, world: World, objectId: string): Promise<Set<number>> {
  const { listeners } = await world.ask(op, (inner) =>
    world.cdp.send(inner, 'DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true }),
  );
  const types = new Map<number, Set<string>>();
  for (const { backendNodeId = 0, type } of listeners) {
    types.set(backendNodeId, (types.get(backendNodeId) ?? new Set<string>()).add(type));
  }
  const isControl = (heard: Set<string>): boolean =>
    heard.size <= MOST_TYPES_OF_A_CONTROL && [...heard].some((type) => POINTER_EVENTS.test(type));
  return new Set([...types].flatMap(([id, heard]) => (id && isControl(heard) ? id : [])));
}
