// Elements that hold another document: frames and PDFs.

export function isFrame(element: Element): boolean {
  const tag = element.localName;
  return (
    tag === 'iframe' || tag === 'frame' || (tag === 'object' && Boolean((element as HTMLObjectElement).contentWindow))
  );
}

export function isPdf(element: Element): boolean {
  const tag = element.localName;
  if (tag === 'html') return document.contentType === 'application/pdf';
  if (tag !== 'embed' && tag !== 'object') return false;
  return element.getAttribute('type') === 'application/pdf' || /\.pdf($|[?#])/i.test(pdfAddressOf(element));
}

export function pdfAddressOf(element: Element): string {
  if (element instanceof HTMLEmbedElement) return element.src;
  return element instanceof HTMLObjectElement ? element.data : location.href;
}
