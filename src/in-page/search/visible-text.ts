import type { PageApi } from '../../protocol/page-api.ts';
import { framesInDocument } from '../frames/slots.ts';
import { type Box, boxOf } from '../rendering/box.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { showsBox } from '../rendering/visibility.ts';
import { doc } from '../state/document-state.ts';

/** All text that a person can see in this frame, with a line break at each edge of a block. */
export const visibleText: PageApi['visibleText'] = () => {
  const parts: string[] = [];
  const read = (box: Box): void => {
    if (box.element instanceof HTMLSelectElement) {
      if (showsBox(box, 'visible')) parts.push(box.element.innerText);
      return;
    }
    for (const child of childrenOf(box, 'visible')) {
      if (!isBox(child)) {
        parts.push(child.data);
        continue;
      }
      const flowsOn = child.element.localName !== 'br' && (child.isInline || child.display.startsWith('inline'));
      if (!flowsOn) parts.push('\n');
      read(child);
      if (!flowsOn) parts.push('\n');
    }
  };
  if (document.documentElement) read(boxOf(document.documentElement));
  return { text: parts.join(''), frames: framesInDocument(), unprobed: doc.probes.pending };
};
