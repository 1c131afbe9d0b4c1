// A custom element can declare its role and states through `ElementInternals`, which only its own script can read.
import { INTERNALS_ANSWER_EVENT, INTERNALS_QUESTION_EVENT } from '../../protocol/hooks.ts';

// biome-ignore format: a list of words
const PROPERTIES = [
  'role', 'ariaLabel', 'ariaChecked', 'ariaPressed', 'ariaSelected', 'ariaExpanded', 'ariaDisabled', 'ariaCurrent',
] as const;

export function hookInternals(): void {
  const { prototype } = HTMLElement;
  prototype.attachInternals = new Proxy(prototype.attachInternals, {
    apply(original, element: HTMLElement, args) {
      const internals: ElementInternals = Reflect.apply(original, element, args);
      element.addEventListener(INTERNALS_QUESTION_EVENT, () => {
        const declared = PROPERTIES.map((name) => [name.replace('aria', 'aria-').toLowerCase(), internals[name]]);
        element.dispatchEvent(new CustomEvent(INTERNALS_ANSWER_EVENT, { detail: JSON.stringify(declared) }));
      });
      return internals;
    },
  });
}
