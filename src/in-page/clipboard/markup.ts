// Rich text on its way to and from the clipboard.

/** The elements around a selection that give it its meaning or its look. */
const WRAPPERS = /^(a|b|strong|i|em|u|s|sub|sup|mark|code|pre|span|font|h[1-6]|ul|ol|table|thead|tbody|tfoot|tr)$/;
const INERT_ONLY = 'script, style, link, meta, base, iframe, frame, object, embed, template, noscript, animate, set';
const UNSEEN = '[hidden], input[type=hidden], input[type=password]';

export function markupOf(range: Range): string {
  let part: Node = range.cloneContents();
  const { commonAncestorContainer: common } = range;
  let around = common instanceof Element ? common : common.parentElement;
  for (; around && !around.hasAttribute('contenteditable'); around = around.parentElement) {
    if (!WRAPPERS.test(around.localName)) break;
    const wrapper = around.cloneNode();
    wrapper.appendChild(part);
    part = wrapper;
  }
  const holder = document.implementation.createHTMLDocument().body;
  holder.append(part);
  for (const element of holder.querySelectorAll(UNSEEN)) element.remove();
  for (const name of ['href', 'src']) {
    for (const element of holder.querySelectorAll(`[${name}]`)) {
      const address = element.getAttribute(name) ?? '';
      if (URL.canParse(address, document.baseURI)) element.setAttribute(name, new URL(address, document.baseURI).href);
    }
  }
  return withoutScripts(holder).innerHTML;
}

/** Markup that may come from another site, without what could run in this one. Undefined where the page forbids markup. */
export function safeMarkup(html: string): string | undefined {
  try {
    const { body } = new DOMParser().parseFromString(html, 'text/html');
    // In these, the text that is written out can be parsed into other elements than it came from.
    for (const element of body.querySelectorAll('svg, math, xmp, noembed, noframes, plaintext')) element.remove();
    return withoutScripts(body).innerHTML;
  } catch {
    return undefined;
  }
}

function withoutScripts(root: Element): Element {
  for (const element of root.querySelectorAll(INERT_ONLY)) element.remove();
  // A form's fields can stand in for its own properties, and so hide its attributes.
  for (const form of root.querySelectorAll('form'))
    Element.prototype.replaceWith.apply(form, [...Reflect.get(Node.prototype, 'childNodes', form)]);
  for (const element of root.querySelectorAll('*')) {
    for (const { name, value } of [...element.attributes]) {
      const runs = name.startsWith('on') || (URL.canParse(value) && new URL(value).protocol === 'javascript:');
      if (runs) element.removeAttribute(name);
    }
  }
  return root;
}
