import type { Receipt } from '../protocol/receipt.ts';
import type { Ask } from '../protocol/safety.ts';
import type { CallRequest } from './client.ts';

/** Runs one command, as the person's own. */
export type Send = (request: CallRequest) => Promise<Receipt>;

/** Records a person's yes. Undefined if the refused call can now be sent again; otherwise the receipt to give. */
export async function approve(send: Send, ask: Ask, refused: Receipt): Promise<Receipt | undefined> {
  const approval = await send({ command: 'approve', args: { class: ask.class, site: ask.site } });
  if (!approval.ok) return approval;
  if (ask.repeatable) return undefined;
  const text = 'The person has now approved it. Go on from the step that was refused.';
  return { ...refused, text: `${refused.text}\n! ${text}`, events: [...refused.events, { type: 'notice', text }] };
}
