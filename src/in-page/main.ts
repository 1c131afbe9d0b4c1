// The entry to the code that runs in each frame's isolated world, where the page's scripts cannot reach.

import type { PageApi, PageBridge } from '../protocol/page-api.ts';
import { Refusal } from '../protocol/refusal.ts';
import { rectOf, viewport } from './dom/geometry.ts';
import { activeElement, adoptClosedRoot, isElement, isRendered, restartKeys, shadowOf } from './dom/tree.ts';
import { warnsOnLeaving } from './frames/before-unload.ts';
import { drawn, extent } from './frames/painting.ts';
import { ownerOf, slotOf } from './frames/slots.ts';
import { aim, project } from './input/aim.ts';
import { choices, chooseNative, scrollChoices } from './input/choices.ts';
import { field, focus, setPicker } from './input/fields.ts';
import { liftGuard, listenFirst } from './input/guard.ts';
import { clickByScript } from './input/scripted-click.ts';
import { scroll, scrollEnd, scrollIntoView } from './input/scroll.ts';
import { showCursor } from './overlays/cursor.ts';
import { showLabels } from './overlays/labels.ts';
import { markup } from './reading/markup.ts';
import { pdf } from './reading/pdf.ts';
import { property } from './reading/properties.ts';
import { rows } from './reading/rows.ts';
import { storage } from './reading/storage.ts';
import { Describer } from './refs/describe.ts';
import { elementOf, restartHandles } from './refs/handles.ts';
import { noteTyping } from './refs/record-texts.ts';
import { resolve } from './refs/resolve.ts';
import { surfaceOf } from './rendering/surface.ts';
import { isSeen, query, renderedText } from './search/query.ts';
import { addressOf, cssOf } from './search/selectors.ts';
import { forgetListener, noteListener } from './semantics/affordance.ts';
import { isFrame } from './semantics/roles.ts';
import { takeRemarks } from './settling/messages.ts';
import { begin, end, nextChange, quiet } from './settling/quiet.ts';
import { layOut, standsAsAt } from './snapshot/freshness.ts';
import { walk } from './snapshot/walk.ts';
import { watch } from './state/change-log.ts';
import { nextFrame, runsCallbacks } from './state/clock.ts';
import { dragStarted, takesDrop } from './state/native-drag.ts';
import { forgetStrays } from './state/positioned-elements.ts';
import { hasUnprobed, noteFrames, takeUnprobed } from './state/probes.ts';
import { codeEditorAround, copyFrom, pasteInto } from './widgets/code-editor.ts';
import { markSecret } from './widgets/values.ts';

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
