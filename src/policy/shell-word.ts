/** A text as one word of a command line. The person will paste it, and an agent or a page has chosen it. */
export function shellWord(text: string, platform: string = process.platform): string {
  if (/^[\w/.:+@-]+$/.test(text)) return text;
  const printable = text.replace(/\p{Cc}/gu, '?');
  // PowerShell also ends a string at a typographic quote.
  return `'${platform === 'win32' ? printable.replace(/['‘’‚‛]/g, '$&$&') : printable.replaceAll("'", "'\\''")}'`;
}
