import { tidy } from '../dom/text.ts';
import type { Box } from '../rendering/box.ts';
import { generatedTextOf } from '../rendering/generated-text.ts';
import { showsControl } from '../rendering/surface.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { type Level, showsBox } from '../rendering/visibility.ts';
import { roleOf } from '../semantics/roles.ts';
import { shownValueOf } from '../widgets/values.ts';
import { TextRun } from './text-run.ts';

/** What a box shows, on one line: its texts with their marks, its fields' values and its pictures' words. */
export function shownTextOf(root: Box, level: Level): string {
  const run = new TextRun();
  const apart = (words: string): void => {
    if (words) run.addSpace();
    run.addWords(words);
    if (words) run.addSpace();
  };
  const read = (box: Box): void => {
    const { element } = box;
    const tag = element.localName;
    if (tag === 'br') run.addSpace();
    else if (tag === 'img') apart(showsBox(box, level) ? (element.getAttribute('alt') ?? '') : '');
    else if (!/^(input|select|textarea|progress|meter)$/.test(tag)) readContent(box);
    else if (showsControl(box, level)) apart(shownValueOf(element, roleOf(element)));
  };
  const readContent = (box: Box): void => {
    const { element } = box;
    const isBlock = box !== root && !box.isInline;
    // Reading generated text is slow, and a rule that makes some nearly always hangs on an attribute.
    const generated = (pseudo: '::before' | '::after'): void => {
      const words = element.hasAttributes() ? generatedTextOf(element, pseudo) : '';
      if (words && showsBox(box, level)) run.addWords(words);
    };
    if (isBlock) run.addSpace();
    generated('::before');
    for (const child of childrenOf(box, level)) {
      if (isBox(child)) read(child);
      else run.add(child, box);
    }
    generated('::after');
    if (isBlock) run.addSpace();
  };
  read(root);
  return tidy(run.take());
}
