// Terminals: a screen of text that the page draws, whose keys go to a text area that nobody sees.
import { areaOf, heightOf } from '../../geometry/rects.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { elementOf } from '../refs/handles.ts';
import { screenOf } from '../rendering/surface.ts';
import { isRendered } from '../rendering/visibility.ts';
import { doc } from '../state/document-state.ts';
import { partsIn } from './anatomy.ts';

const MOST_SCREENS = 80;

/** The rows that are drawn, from the top down. */
function rowsOn(screen: Element): string[] {
  const holders = partsIn(screen, 'div').filter((holder) => holder.childElementCount > 1 && isRendered(holder));
  const rowCount = (holder: Element): number => holder.querySelectorAll(':scope > div').length;
  const [sheet] = holders.sort((a, b) => rowCount(b) - rowCount(a));
  const rows = sheet && rowCount(sheet) > 2 ? [...sheet.children].map((row) => row.textContent ?? '') : undefined;
  return (rows ?? (screen as HTMLElement).innerText.split('\n')).map((row) => row.replaceAll('\u00a0', ' ').trimEnd());
}

/** A terminal draws only the rows in view, so it is scrolled from top to bottom, and then back to where it was. */
export async function scrollback(handle: number): Promise<{ text: string; whole: boolean } | undefined> {
  const target = elementOf(handle);
  const inputs = target.localName === 'textarea' ? [target] : partsIn(target, 'textarea');
  const screen = inputs.length === 1 ? screenOf(inputs[0] as Element) : undefined;
  if (!screen || areaOf(rectOf(target)) > 2 * areaOf(rectOf(screen))) return undefined;
  const frame = screen.parentElement ?? screen;
  const scroller = [frame, ...partsIn(frame, 'div')].find(
    (box) =>
      box.scrollHeight > box.clientHeight + 4 && /auto|scroll/.test(styleOf(box).overflowY) && box !== document.body,
  );
  const lines = rowsOn(screen);
  const rowHeight = heightOf(rectOf(screen)) / lines.length;
  // A scroller with rows of its own has them all in the page.
  if (!scroller || scroller.textContent?.trim()) return { text: lines.join('\n').trimEnd(), whole: true };
  const [start, page] = [scroller.scrollTop, lines.length];
  const total = Math.round((scroller.scrollHeight - scroller.clientHeight) / rowHeight) + page;
  const first = Math.max(0, total - MOST_SCREENS * page);
  const all: string[] = [];
  for (let row = first; row < total; row += page) {
    const top = Math.min(row, total - page);
    scroller.scrollTop = top * rowHeight;
    // One frame tells the page of the scroll, and it draws in the next.
    for (let frames = 0; frames < 2; frames++) await doc.clock.nextFrame();
    all.splice(top - first, page, ...rowsOn(screen));
  }
  scroller.scrollTop = start;
  return { text: all.join('\n').trimEnd(), whole: first === 0 };
}
