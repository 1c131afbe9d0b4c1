// The receipt as a schema, for the OpenAPI document. The compiler holds it to the types in protocol/receipt.ts.
import { z } from 'zod';
import type { Event, Receipt } from '../protocol/receipt.ts';
import { REFUSAL_CODES } from '../protocol/refusal.ts';
import { APPROVAL_CLASSES } from '../protocol/safety.ts';

const text = z.string();
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const tabSchema = z.object({ id: text, url: text, title: text, status: z.int().optional() });
export const listedTabSchema = tabSchema.extend({ owner: text.optional() });

export const eventSchema = z.union([
  event('dialog', {
    kind: z.enum(['alert', 'confirm', 'prompt', 'beforeunload']),
    message: text,
    defaultText: text.optional(),
  }),
  event('file_chooser', { multiple: z.boolean() }),
  event('permission', { origin: text, names: z.array(text) }),
  event('tab_opened', { tab: tabSchema }),
  event('tab_closed', { tab: tabSchema }),
  event('download', { state: z.literal('saved'), name: text, path: text, bytes: z.int() }),
  event('download', { state: z.enum(['running', 'failed']), name: text }),
  event('message', { text }),
  event('validation', { field: text, message: text }),
  event('request_failed', { method: text, url: text, status: z.int().optional(), error: text.optional() }),
  event('page_error', { message: text }),
  event('image', { path: text, mimeType: text, width: z.number(), height: z.number() }),
  event('warning', { text }),
  event('notice', { text }),
]);

export const refusalSchema = z.object({
  code: z.enum(REFUSAL_CODES),
  message: text,
  next: text.optional(),
  ask: z.object({ class: z.enum(APPROVAL_CLASSES), site: text, repeatable: z.boolean() }).optional(),
  sent: z.boolean().describe('False where it is certain that the call did nothing'),
});

export const receiptSchema = z.object({
  ok: z.boolean(),
  requestId: text,
  session: text,
  text,
  value: z.unknown().optional(),
  partial: z.literal(true).optional().describe('The value is only a part of what was asked for'),
  settled: z.boolean().optional().describe('Of an action: false if what it started is still going on'),
  verified: z.boolean().optional().describe('Of an action that sets a value: false if that could not be read back'),
  replayed: z.literal(true).optional().describe('This is an earlier call’s receipt'),
  tab: tabSchema.optional(),
  events: z.array(eventSchema),
  files: z.array(text),
  refusal: refusalSchema.optional(),
}) satisfies z.ZodType<Receipt>;

type Lacking = Exclude<Event, z.output<typeof eventSchema>> | Exclude<keyof Receipt, keyof typeof receiptSchema.shape>;
true satisfies [Lacking] extends [never] ? true : false;
