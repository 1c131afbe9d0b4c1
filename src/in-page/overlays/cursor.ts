import type { CursorLook } from '../../protocol/page-api.ts';
import type { Point } from '../../protocol/page-tree.ts';

const SVG = 'http://www.w3.org/2000/svg';
const GLIDE_MS = 160;
const PULSE_MS = 500;
const LINGER_MS = 4000;
const FADE_MS = 300;

/** The agent's cursor. It stands beside the body, in a closed root, so no snapshot and no style sheet meets it. */
export class CursorOverlay {
  private host: HTMLElement | undefined;
  private root: ShadowRoot | undefined;
  private departure: Animation | undefined;

  /** Whether a mutation is only the cursor's coming or going. */
  caused({ addedNodes, removedNodes }: MutationRecord): boolean {
    return this.host !== undefined && (addedNodes[0] ?? removedNodes[0]) === this.host;
  }

  /** Draws the cursor. Without a look, it takes the cursor away. */
  show(look?: CursorLook): void {
    this.departure?.cancel();
    if (!look) {
      this.host?.remove();
      return;
    }
    const { from, to, color, label, pulses } = look;
    const layer = Object.assign(styled('inset: 0 auto auto 0; position: fixed'), { popover: 'manual' });
    const ring = styled(`left: -20px; top: -20px; width: 34px; height: 34px; opacity: 0;
    border: 3px solid ${color}; border-radius: 50%; background: ${color}44`);
    const tag = styled(`left: 15px; top: 20px; padding: 2px 7px; border-radius: 3px 9px 9px; white-space: nowrap;
    font: 600 12px/16px system-ui, sans-serif; color: #fff; background: ${color}`);
    tag.textContent = label;
    layer.append(ring, arrow(color), tag);
    this.mount().replaceChildren(layer);
    layer.showPopover();
    const at = ({ x, y }: Point): Keyframe => ({ translate: `${x}px ${y}px` });
    layer.animate([at(from), at(to)], { duration: GLIDE_MS, easing: 'ease-out', fill: 'both' });
    if (pulses) ring.animate({ opacity: [1, 0], scale: [0.2, 1.3] }, { duration: PULSE_MS, delay: GLIDE_MS });
    // Not by a timer, which settling would take for the page's and wait on.
    this.departure = layer.animate({ opacity: [1, 0] }, { duration: FADE_MS, delay: LINGER_MS, fill: 'forwards' });
    this.departure.onfinish = () => this.host?.remove();
  }

  private mount(): ShadowRoot {
    this.host ??= document.createElement('div');
    if (!this.root) {
      this.host.style.cssText = 'all: initial !important; display: contents !important';
      this.host.ariaHidden = 'true';
      this.root = this.host.attachShadow({ mode: 'closed' });
      // Or it would come back with the page from the browser's cache.
      addEventListener('pagehide', () => this.host?.remove());
    }
    if (!this.host.isConnected) document.documentElement.append(this.host);
    return this.root;
  }
}

function styled(style: string): HTMLElement {
  const element = document.createElement('div');
  element.style.cssText = `all: initial; position: absolute; pointer-events: none; ${style}`;
  return element;
}

function arrow(color: string): SVGElement {
  const picture = document.createElementNS(SVG, 'svg');
  picture.style.cssText =
    'position: absolute; width: 24px; height: 24px; overflow: visible; filter: drop-shadow(0 1px 2px #0006)';
  const path = picture.appendChild(document.createElementNS(SVG, 'path'));
  path.setAttribute('d', 'M0 0 19 9.5 10.5 12 6.5 20.5Z');
  path.style.cssText = `fill: ${color}; stroke: #fff; stroke-width: 1.5px; stroke-linejoin: round`;
  return picture;
}
