import { renderUnicodeCompact } from 'uqr';

/** A link as a QR code for a phone, in colours of its own, since a terminal's may be either way round. */
export function qrText(url: string): string {
  return renderUnicodeCompact(url, { border: 2 }).replace(/.+/g, '\u001b[97;40m$&\u001b[0m');
}
