import type { Frame, Locator, Page } from 'playwright-core';
import { wrapMethod } from './api.ts';

/** The name of our selector engine. Playwright's own `aria-ref` cannot be replaced, so selectors are rewritten. */
export const REF_ENGINE = 'tabyard-ref';
export const REF_ALONE = new RegExp(`^${REF_ENGINE}=(e\\d+)$`);
const PLAYWRIGHT_REF = /(?<=^|>>)(\s*)aria-ref\s*=\s*(?:@|ref=)?([^\s>]*)/g;
const OUR_REF = new RegExp(`(?<=^|>>)\\s*${REF_ENGINE}=([^\\s>]*)`, 'g');

const GETTERS = ['AltText', 'Label', 'Placeholder', 'Role', 'TestId', 'Text', 'Title'].map((by) => `getBy${by}`);
const COMMON = ['locator', 'frameLocator', 'first', 'last', 'nth', ...GETTERS];
const OF_LOCATOR = [...COMMON, 'and', 'or', 'filter', 'visible', 'within', 'describe', 'contentFrame'];
const OF_FRAME_LOCATOR = [...COMMON, 'owner'];

/** How a locator was made. */
export interface Lineage {
  /** The locator whose method made it. Without one, that was the frame. */
  parent: Lineage | undefined;
  frame: Frame;
  method: string;
  args: unknown[];
  refs: string[];
  /** The ref that it begins with, whose frame is known only when the locator is used. */
  anchor: string | undefined;
}

const lineages = new WeakMap<object, Lineage>();

export function lineageOf(value: unknown): Lineage | undefined {
  return lineages.get(value as object);
}

export function withOurRefs(selector: string): string {
  return selector.replace(PLAYWRIGHT_REF, `$1${REF_ENGINE}=$2`);
}

export function refsIn(selector: string): { refs: string[]; anchor: string | undefined } {
  const found = [...selector.matchAll(OUR_REF)];
  return { refs: found.map(([, ref = '']) => ref), anchor: found[0]?.index === 0 ? found[0][1] : undefined };
}

/** Arguments with their locators replaced, also those among options such as `has` and `mask`. */
export function mapLocators(args: unknown[], replace: (lineage: Lineage, locator: object) => unknown): unknown[] {
  const visit = (value: unknown, depth: number): unknown => {
    const lineage = lineageOf(value);
    if (lineage) return replace(lineage, value as object);
    if (depth === 0 || typeof value !== 'object' || value === null) return value;
    const fields = Object.entries(value).map(([key, field]) => [key, visit(field, depth - 1)] as const);
    if (fields.every(([key, field]) => field === Reflect.get(value, key))) return value;
    return Array.isArray(value) ? fields.map(([, field]) => field) : Object.fromEntries(fields);
  };
  return args.map((arg) => (ArrayBuffer.isView(arg) || !isPlainOrLocator(arg) ? arg : visit(arg, 2)));
}

export function lineagesIn(args: unknown[]): Lineage[] {
  const found: Lineage[] = [];
  mapLocators(args, (lineage, locator) => found.push(lineage) && locator);
  return found;
}

/** From here on, every locator has a lineage. */
export function traceLocators(page: Page): void {
  const locator = page.locator('html');
  for (const name of OF_LOCATOR) trace(locator, name);
  for (const name of OF_FRAME_LOCATOR) trace(locator.contentFrame(), name);
  for (const name of ['locator', 'frameLocator', ...GETTERS]) trace(page.mainFrame(), name);
}

/** The same locator in another frame. */
export function remake({ parent, method, args }: Lineage, frame: Frame): Locator {
  const maker = parent ? remake(parent, frame) : frame;
  return Reflect.get(maker, method).apply(
    maker,
    mapLocators(args, (inner) => remake(inner, frame)),
  );
}

function isPlainOrLocator(value: unknown): boolean {
  return typeof value === 'object' && value !== null && (lineages.has(value) || value.constructor === Object);
}

function trace(sample: object, name: string): void {
  const takesSelector = name === 'locator' || name === 'frameLocator';
  wrapMethod(
    sample,
    name,
    (original) =>
      function (...given) {
        const selector = takesSelector && typeof given[0] === 'string' ? withOurRefs(given[0]) : undefined;
        const args = selector === undefined ? given : [selector, ...given.slice(1)];
        const made = original.apply(this, args) as Locator;
        const own = refsIn(selector ?? '');
        const parent = lineages.get(this);
        // Playwright makes some locators by ways of its own.
        if (!parent && !('childFrames' in this)) return made;
        const inner = lineagesIn(args);
        // `a.within(b)` begins with b.
        const start = name === 'within' ? inner[0] : parent;
        lineages.set(made, {
          parent,
          frame: parent?.frame ?? (this as Frame),
          method: name,
          args,
          refs: [own, parent, ...inner].flatMap((part) => part?.refs ?? []),
          anchor: parent ? start?.anchor : own.anchor,
        });
        return made;
      },
  );
}
