const styles = {
  '': new WeakMap<Element, CSSStyleDeclaration>(),
  '::before': new WeakMap<Element, CSSStyleDeclaration>(),
  '::after': new WeakMap<Element, CSSStyleDeclaration>(),
};

/** An element's computed style. That is a live object, which never goes out of date, so each is made once. */
export function styleOf(element: Element, pseudo: keyof typeof styles = ''): CSSStyleDeclaration {
  let style = styles[pseudo].get(element);
  if (!style) {
    style = window.getComputedStyle(element, pseudo || undefined);
    styles[pseudo].set(element, style);
  }
  return style;
}
