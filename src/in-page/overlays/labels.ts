import type { PageApi } from '../../protocol/page-api.ts';

let layer: HTMLElement | undefined;

/** They stand beside the body, in the top layer and a closed root, so no snapshot and no style sheet meets them. */
export const showLabels: PageApi['showLabels'] = (labels) => {
  layer?.remove();
  layer = undefined;
  if (labels.length === 0) return;
  layer = Object.assign(document.createElement('div'), { popover: 'manual' });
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
};
