import type { CancelledLogin } from '../protocol/companion.ts';
import { plain } from '../view/line.ts';

export const CANCELLED_NOTICES = {
  passkey:
    'The page asked for a passkey, which only a person can give, so that was cancelled. Sign in another way, or have a person run `login`.',
  print: 'The page asked to be printed, and that was cancelled.',
};

export function permissionNotice(names: string[]): string {
  return `The page asks for ${names.join(' and ')}, which only a person can answer in this browser.`;
}

export function cancelledLoginNotice({ asker, isProxy }: CancelledLogin): string {
  if (isProxy) return `The proxy ${plain(asker)} wants a login that this profile’s proxy setting does not have right.`;
  const form = asker.replace('://', '://USER:PASSWORD@');
  return `${plain(asker)} asked for an HTTP login, and was given none: open ${plain(form)}, or open URL --user NAME --secret NAME`;
}
