// Everything that our code remembers about a document. Each document has an isolated world, and so one of these.
import { adoptClosedRoot, shadowOf } from '../dom/tree.ts';
import { CursorOverlay } from '../overlays/cursor.ts';
import { LabelOverlay } from '../overlays/labels.ts';
import { Activity } from './activity.ts';
import { ChangeLog } from './change-log.ts';
import { Clock } from './clock.ts';
import { FrameOwners } from './frame-owners.ts';
import { HandleTable } from './handle-table.ts';
import { InputGuard } from './input-guard.ts';
import { LandmarkIndex } from './landmarks.ts';
import { MessageLog } from './message-log.ts';
import { NativeDrag } from './native-drag.ts';
import { NodeKeys } from './node-keys.ts';
import { PointerListeners } from './pointer-listeners.ts';
import { PositionedElements } from './positioned-elements.ts';
import { Probes } from './probes.ts';
import { RecordCache } from './record-cache.ts';
import { WalkHistory } from './walk-history.ts';
import { WidgetOperation } from './widget-operation.ts';

const ALL_MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };

/** A part of the state that follows the document's mutations. */
interface MutationListener {
  onMutations(records: MutationRecord[]): void;
}

class DocumentState {
  readonly clock = new Clock();
  readonly changes = new ChangeLog();
  readonly activity = new Activity();
  readonly messages = new MessageLog();

  readonly keys = new NodeKeys();
  readonly handles = new HandleTable();
  readonly walks = new WalkHistory();

  readonly landmarks = new LandmarkIndex();
  readonly positioned = new PositionedElements((element) => this.lookForShadowRoot(element));
  readonly records = new RecordCache();

  readonly probes = new Probes();
  readonly frameOwners = new FrameOwners();
  readonly pointerListeners = new PointerListeners();
  /** The fields whose values are never shown. A "show password" button makes a value no less a secret. */
  readonly secrets = new WeakSet<Element>();

  readonly guard = new InputGuard(() => this.catchUp());
  readonly drag = new NativeDrag();
  readonly operation = new WidgetOperation();

  readonly cursor = new CursorOverlay();
  readonly labels = new LabelOverlay();

  hasShadowRoots = false;
  private base = 0;
  private readonly observed = new WeakSet<Node>();
  private readonly observer = new MutationObserver((records) => this.onMutations(records));
  private readonly mutationListeners: MutationListener[] = [
    this.changes,
    this.activity,
    this.messages,
    this.landmarks,
    this.positioned,
    this.records,
  ];

  /** Adds our listeners ahead of the page's. It may be repeated, and has to be, since `document.open` removes them. */
  listen(): void {
    this.guard.listen();
    this.drag.listen();
    this.records.listen();
  }

  /** Counts keys and handles up from `base`. A document that is back from the browser's cache gets a new one. */
  numberFrom(base: number): void {
    if (base === this.base) return;
    this.base = base;
    this.keys.restart(base);
    this.handles.restart(base);
  }

  /** Takes in the mutations that the observer has not delivered yet. The first call starts it. */
  catchUp(): void {
    this.observe(document);
    this.onMutations(this.observer.takeRecords());
  }

  /** Observes the element's shadow root, or has the browser asked whether it has a closed one. */
  lookForShadowRoot(element: Element): void {
    const root = shadowOf(element);
    if (root) this.observe(root);
    else this.probes.suspectRoot(element);
  }

  /** Makes the closed shadow roots around a node, which the browser has handed over, a part of the tree. */
  adoptRootsAround(node: Node): void {
    for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      if (shadowOf(root.host)) continue;
      adoptClosedRoot(root);
      this.positioned.invalidate();
    }
  }

  /** Mutations and most events stay inside a shadow root, so each root is observed by itself. */
  private observe(root: Document | ShadowRoot): void {
    if (this.observed.has(root)) return;
    this.observed.add(root);
    this.hasShadowRoots ||= root !== document;
    this.observer.observe(root, ALL_MUTATIONS);
    root.addEventListener('scroll', () => this.changes.noteScroll(), { capture: true, passive: true });
    root.addEventListener('invalid', (event) => this.messages.noteInvalid(event), true);
    this.records.invalidate();
  }

  private onMutations(records: MutationRecord[]): void {
    if (records.every((record) => this.cursor.caused(record))) return;
    for (const listener of this.mutationListeners) listener.onMutations(records);
  }
}

export const doc = new DocumentState();
