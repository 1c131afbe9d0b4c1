import type { PageMessages } from '../../protocol/page-api.ts';
import { tidy } from '../dom/text.ts';
import { Describer } from '../refs/describe.ts';
import { doc } from '../state/document-state.ts';
import { isSecret } from '../widgets/values.ts';

/** Gives the messages that have come and gone, and the invalid fields. What is still shown is left to the snapshot. */
export function takeMessages(): PageMessages {
  const { shown, invalid } = doc.messages.take();
  const isShown = (text: string, holder: HTMLElement): boolean =>
    holder.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    tidy(holder.innerText).includes(text);
  const popups = [...doc.operation.operated];
  // A popup's title may be drawn anew at each step, and is then no longer in it.
  const isOfPopup = (holder: HTMLElement): boolean =>
    !holder.matches('[role=alert], [role=status]') &&
    popups.some(
      (popup) => popup.contains(holder) || holder.contains(popup) || (!holder.isConnected && holder.ariaLive),
    );
  const gone = [...shown]
    .filter(([text, holder]) => !isShown(text, holder) && !isOfPopup(holder))
    .map(([text]) => text);
  doc.operation.end();
  const describer = new Describer();
  return {
    messages: gone.filter((text) => !gone.some((other) => other !== text && other.includes(text))),
    invalid: [...invalid]
      .filter(([field]) => field.isConnected && field.matches(':invalid'))
      .map(([field, message]) => {
        const { value } = field as HTMLInputElement;
        return {
          field: describer.describe(field),
          message: isSecret(field) && value ? message.replaceAll(value, '••••') : message,
        };
      }),
  };
}
