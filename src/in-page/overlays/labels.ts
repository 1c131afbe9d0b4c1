import type { Rect } from '../../protocol/page-tree.ts';

/** The labels of an annotated screenshot. Like the cursor, they stand beside the body and in a closed root. */
export class LabelOverlay {
  private layer: HTMLElement | undefined;

  /** Draws these in place of any before. */
  show(labels: { text: string; box: Rect }[]): void {
    this.layer?.remove();
    this.layer = undefined;
    if (labels.length === 0) return;
    const layer = Object.assign(document.createElement('div'), { popover: 'manual' });
    this.layer = layer;
    layer.style.cssText =
      'all: initial !important; position: absolute !important; inset: 0 auto auto 0 !important; pointer-events: none !important';
    const root = layer.attachShadow({ mode: 'closed' });
    for (const { text, box } of labels) {
      const frame = root.appendChild(document.createElement('div'));
      frame.style.cssText = `position: absolute; outline: 1.5px solid #d6006f; left: ${box.left + scrollX}px; top: ${box.top + scrollY}px;
      width: ${box.right - box.left}px; height: ${box.bottom - box.top}px`;
      const tag = frame.appendChild(Object.assign(document.createElement('div'), { textContent: text }));
      tag.style.cssText = `position: absolute; left: -1px; top: ${box.top + scrollY < 12 ? 0 : -12}px; padding: 0 2px;
      font: bold 11px/12px sans-serif; color: #fff; background: #d6006f`;
    }
    document.documentElement.append(layer);
    layer.showPopover();
  }
}
