// The entry to the code that runs in each frame's isolated world, where the page's scripts cannot reach.
import type { PageApi, PageBridge } from '../protocol/page-api.ts';
import { Refusal } from '../protocol/refusal.ts';
import { addressOf, cssOf } from './address.ts';
import { forgetListener, noteListener } from './affordance.ts';
import { aim, project } from './aim.ts';
import { choices, chooseNative, scrollChoices } from './choices.ts';
import { nextFrame, runsCallbacks } from './clock.ts';
import { showCursor } from './cursor.ts';
import { Describer } from './describe.ts';
import { activeElement, adoptClosedRoot, isElement, isRendered, restartKeys, shadowOf } from './dom.ts';
import { dragStarted, takesDrop } from './dragging.ts';
import { drawn, extent } from './drawing.ts';
import { codeEditorAround, copyFrom, pasteInto } from './editors.ts';
import { field, focus, setPicker } from './fields.ts';
import { ownerOf, slotOf } from './frames.ts';
import { rectOf, viewport } from './geometry.ts';
import { liftGuard, listenFirst } from './guard.ts';
import { elementOf, restartHandles } from './handles.ts';
import { showLabels } from './labels.ts';
import { noteTyping } from './leading-texts.ts';
import { warnsOnLeaving } from './leaving.ts';
import { markup } from './markup.ts';
import { pdf } from './pdf.ts';
import { hasUnprobed, noteFrames, takeUnprobed } from './probe.ts';
import { property } from './properties.ts';
import { isSeen, query, renderedText } from './query.ts';
import { begin, end, nextChange, quiet } from './quiet.ts';
import { takeRemarks } from './remarks.ts';
import { resolve } from './resolve.ts';
import { isFrame } from './roles.ts';
import { rows } from './rows.ts';
import { scroll, scrollEnd, scrollIntoView } from './scroll.ts';
import { layOut, standsAsAt } from './stillness.ts';
import { storage } from './storage.ts';
import { forgetStrays } from './strays.ts';
import { surfaceOf } from './surface.ts';
import { clickByScript } from './synthetic.ts';
import { markSecret } from './values.ts';
import { walk } from './walk.ts';
import { watch } from './watch.ts';

const api: PageApi = {
  walk,
  query,
  resolve,
  renderedText,
  focused() {
    const active = activeElement();
    const node = active && new Describer().describe(codeEditorAround(active) ?? active);
    const slot = active && isFrame(active) ? slotOf(active, viewport()) : undefined;
    return { node, frames: slot ? [slot] : [], unprobed: hasUnprobed() };
  },
  boxOf(handle) {
    const surface = surfaceOf(elementOf(handle));
    return isRendered(surface) ? rectOf(surface) : undefined;
  },
  isSeen: (handle) => isSeen(elementOf(handle)),
  markup,
  rows,
  property,
  pdf,
  showLabels,
  showCursor,
  storage,
  title: () => document.title,
  nextFrame: async () => (runsCallbacks() ? nextFrame() : undefined),
  drawn,
  extent,
  warnsOnLeaving,
  addressOf,
  frameSelector: (owner) => cssOf(ownerOf(owner)),
  origin: () => origin,
  viewport: () => ({ width: innerWidth, height: innerHeight, pixelRatio: devicePixelRatio }),
  progress: () => watch.progress,
  aim,
  project,
  verdict: liftGuard,
  dragStarted,
  takesDrop,
  clickByScript,
  scroll,
  scrollEnd,
  scrollIntoView,
  field,
  focus,
  markSecret: (handle) => markSecret(elementOf(handle)),
  setPicker,
  paste: (handle, text) => pasteInto(elementOf(handle), text),
  copy: (handle) => copyFrom(elementOf(handle)),
  choices,
  chooseNative,
  scrollChoices,
  begin() {
    liftGuard();
    return begin();
  },
  quiet: (options) => quiet(options).finally(layOut),
  standsAsAt,
  nextChange,
  end() {
    // A dialog can keep the verdict from being asked for.
    liftGuard();
    end();
    return takeRemarks();
  },
};

function adoptRootsAround(node: Node): void {
  for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
    if (shadowOf(root.host)) continue;
    adoptClosedRoot(root);
    forgetStrays();
  }
}

let currentBase = 0;

/** A document that comes back from the browser's cache is a new one to the engine. */
function numberFrom(base: number): void {
  if (base === currentBase) return;
  currentBase = base;
  restartKeys(base);
  restartHandles(base);
}

const bridge: PageBridge<Node> = {
  // JSON text crosses to the engine several times faster than a value that the protocol takes apart.
  async call(base, method, args) {
    try {
      numberFrom(base);
      watch.catchUp();
      const result: unknown = await Reflect.apply(
        api[method],
        api,
        args.map((arg) => arg ?? undefined),
      );
      return JSON.stringify({ result });
    } catch (error) {
      return JSON.stringify({ refusal: Refusal.from(error).details() });
    }
  },
  elementOf,
  takeUnprobed,
  noteProbed(frameIds, ...roots) {
    noteFrames(frameIds);
    for (const root of roots) adoptRootsAround(root);
  },
  noteListeners(gone, ids, ...nodes) {
    for (const id of gone) forgetListener(id);
    nodes.forEach((node, index) => {
      if (!isElement(node) || node.ownerDocument !== document) return;
      adoptRootsAround(node);
      noteListener(ids[index] as number, node);
    });
  },
};

if (!Object.hasOwn(globalThis, 'tabyard')) {
  Object.defineProperty(globalThis, 'tabyard', { value: bridge });
  listenFirst();
  for (const type of ['beforeinput', 'input']) addEventListener(type, noteTyping, true);
}
