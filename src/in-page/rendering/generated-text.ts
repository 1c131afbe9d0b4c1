import { styleOf } from '../dom/style.ts';

const STRING = /"((?:[^"\\]|\\.)*)"/g;

/** The words that a style sheet puts before or after an element. */
export function generatedTextOf(element: Element, pseudo: '::before' | '::after'): string {
  const style = styleOf(element, pseudo);
  const { content } = style;
  if (content === 'none' || content === 'normal' || content === '""' || style.display === 'none') return '';
  // After a slash comes the alternative text, which stands for the rest.
  const spoken =
    content
      .replace(/url\("(?:[^"\\]|\\.)*"\)/g, '')
      .split(/ \/ (?=")/)
      .at(-1) ?? '';
  const text = [...spoken.matchAll(STRING)]
    .map(([, part = '']) => part.replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1'))
    .join('');
  return style.display === 'inline' ? text : ` ${text} `;
}
