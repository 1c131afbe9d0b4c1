import type { ElementAddress } from '../../protocol/step.ts';
import { PAGE } from './entry.ts';
import { literal } from './literal.ts';

/** The roles that are tabyard's own, or for which Playwright finds nothing. */
const NO_ARIA_ROLE = /^(text|clickable|draggable|scrollable|canvas|iframe|fold|generic)$/;
const USUAL_RECORDS = 'tr, li, article, [role=row], [role=listitem]';
/** Texts of these lengths may have been cut. */
const RECORD_LENGTH = 40;
const NAME_LENGTH = 80;

/** The Playwright locator for an element: by what a person would call it, and by its place only as a last resort. */
export function locatorCode(address: ElementAddress): string {
  const scope = PAGE + address.frames.map((frame) => `.locator(${literal(frame)}).contentFrame()`).join('');
  if (address.testId) return `${scope}.getByTestId(${literal(address.testId)})`;
  const byName = address.twin ? undefined : nameCode(address);
  return byName ? scope + recordCode(address) + byName : `${scope}.locator(${literal(address.css)})`;
}

function nameCode({ role, name, guessed }: ElementAddress): string | undefined {
  if (!name || guessed || NO_ARIA_ROLE.test(role)) return undefined;
  const options = name.length < NAME_LENGTH ? { name, exact: true } : { name: name.replace(/…$/, '') };
  return `.getByRole(${literal(role)}, ${literal(options)})`;
}

function recordCode({ record, recordCss = USUAL_RECORDS }: ElementAddress): string {
  if (!record) return '';
  // `getByText` would want it to be all of an element's text, and `hasText` would find "Item 1" in "Item 10".
  const exact = `has: ${PAGE}.locator(${literal(`text=${JSON.stringify(record)}`)})`;
  return `.locator(${literal(recordCss)}, { ${record.length < RECORD_LENGTH ? exact : `hasText: ${literal(record)}`} })`;
}
