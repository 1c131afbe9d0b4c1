// What only the browser can see of a document: closed shadow roots, frames' ids, and listeners.
import type { ElementId } from '../driver/document.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Progress } from '../protocol/page-api.ts';
import type { Probing } from '../protocol/page-tree.ts';
import type { World } from './world.ts';

/** Each round can uncover closed roots within those of the last. */
const MOST_ROUNDS = 8;
const POINTER_EVENTS = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup|contextmenu)$/;
const LEAVING_EVENTS = /^(change|blur|focusout)$/;
const TYPING_EVENTS = /^(input|beforeinput|key(down|press|up))$/;
/** A framework's root listens for every event there is, on behalf of what is in it. */
const MOST_TYPES_OF_A_CONTROL = 20;
const MOST_NEW_LISTENERS = 1500;
/** A listener mostly comes with a change, an action or a script that has loaded. A timer can add one too. */
const LISTENERS_FRESH_MS = 10_000;

/** Asks again for as long as looking into the elements that the answer met turns up something. */
export async function probed<T extends Probing>(op: Operation, world: World, ask: () => Promise<T>): Promise<T> {
  let answer = await ask();
  for (let round = 0; round < MOST_ROUNDS && answer.unprobed && (await probe(op, world)); round++) answer = await ask();
  return answer;
}

async function probe(op: Operation, world: World): Promise<boolean> {
  const probes = await world.ask(op, (inner) => world.document.probe(inner, '() => tabyard.takeUnprobed()'));
  const frameIds = probes.map(({ frameId }) => frameId ?? null);
  const roots = probes.flatMap(({ frameId, shadowRoot }) => (frameId ? [] : (shadowRoot ?? [])));
  if (roots.length === 0 && !frameIds.some(Boolean)) return false;
  await world.passNodes(op, 'noteProbed', roots, () => [frameIds]);
  return true;
}

/** A walk that has been told of the page's listeners, or else is made again. */
export async function withListeners<T extends { progress: Progress }>(
  op: Operation,
  world: World,
  walk: () => Promise<T>,
): Promise<T> {
  const known = world.listeners;
  if (!known) await syncListeners(op, world, (await world.call(op, 'progress')).changes);
  else if (Number.isNaN(known.changes)) {
    // They have to be asked for in any case, so both questions go out together.
    const [walked, isNews] = await Promise.all([walk(), syncListeners(op, world, Number.NaN)]);
    if (world.listeners) world.listeners.changes = walked.progress.changes;
    return isNews ? walk() : walked;
  }
  const walked = await walk();
  return (await syncListeners(op, world, walked.progress.changes)) ? walk() : walked;
}

export function doubtListeners(world: World): void {
  if (world.listeners) world.listeners.changes = Number.NaN;
}

/** Tells the document which of its elements listen for the pointer. Says whether that was news to it. */
export async function syncListeners(op: Operation, world: World, changes: number): Promise<boolean> {
  const known = world.listeners;
  if (known?.changes === changes && performance.now() - known.at < LISTENERS_FRESH_MS) return false;
  const { listening, awaitLeaving } = await listeningElements(op, world);
  const elements = known?.elements ?? new Set();
  const gone = [...elements].filter((id) => !listening.has(id));
  const added = [...listening].filter((id) => !elements.has(id)).slice(0, MOST_NEW_LISTENERS);
  if (gone.length + added.length > 0) await world.passNodes(op, 'noteListeners', added, (found) => [gone, found]);
  for (const id of gone) elements.delete(id);
  for (const id of added) elements.add(id);
  world.listeners = { elements, awaitLeaving, changes, at: performance.now() };
  return gone.length + added.length > 0;
}

async function listeningElements(op: Operation, world: World) {
  const types = await world.ask(op, async (inner) => (await world.document.listeners?.(inner)) ?? []);
  const isControl = (heard: Set<string>): boolean =>
    heard.size <= MOST_TYPES_OF_A_CONTROL && [...heard].some((type) => POINTER_EVENTS.test(type));
  const awaitsLeaving = (heard: Set<string>): boolean =>
    [...heard].some((type) => LEAVING_EVENTS.test(type)) && ![...heard].some((type) => TYPING_EVENTS.test(type));
  const those = (test: (heard: Set<string>) => boolean): Set<ElementId> =>
    new Set([...types].flatMap(([id, heard]) => (test(heard) ? id : [])));
  return { listening: those(isControl), awaitLeaving: those(awaitsLeaving) };
}
