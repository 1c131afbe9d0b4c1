/** The text with one space between words, and without icon fonts' private characters or zero-width ones. */
export function tidy(text: string): string {
  if (/^[ -~\n\t]*$/.test(text)) return text.trim().replace(/\s{2,}|[\n\t]/g, ' ');
  return text
    .replace(/[\u00ad\u200b\ufeff\p{Co}]/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}
