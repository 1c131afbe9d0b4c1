import { randomUUID } from 'node:crypto';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Receipt } from '../protocol/receipt.ts';
import { type Ask, questionOf } from '../protocol/safety.ts';

const MAX_WAITING = 100;

interface Question {
  ask: Ask;
  refused: Receipt;
}

export interface Answer extends Question {
  isYes: boolean;
}

/** Kept here and named by a random key, so that an answer can approve only what the person was shown. */
const waiting = new Map<string, Question>();

/** The result that has the client put a question to its person. Undefined if there is none, or it cannot. */
export function askPerson(
  server: Server,
  { mcpReq }: ServerContext,
  refused: Receipt,
): InputRequiredResult | undefined {
  const ask = refused.refusal?.ask;
  const ofRequest = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  const { elicitation } = ofRequest?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities() ?? {};
  if (!ask || !elicitation || (elicitation.url && !elicitation.form)) return undefined;
  const requestState = randomUUID();
  const [oldest = ''] = waiting.set(requestState, { ask, refused }).keys();
  if (waiting.size > MAX_WAITING) waiting.delete(oldest);
  // A field to tick, since a client may accept an empty form without showing it.
  const approval = inputRequired.elicit({
    message: `tabyard: ${questionOf(ask)}`,
    requestedSchema: {
      type: 'object',
      properties: { allow: { type: 'boolean', title: 'Allow' } },
      required: ['allow'],
    },
  });
  return inputRequired({ inputRequests: { approval }, requestState });
}

/** The question that this request answers, if it does. */
export function answerIn({ mcpReq }: ServerContext): Answer | undefined {
  const key = mcpReq.requestState<string>() ?? '';
  const question = waiting.get(key);
  if (!question) return undefined;
  waiting.delete(key);
  const answer = inputResponse(mcpReq.inputResponses, 'approval');
  return {
    ...question,
    isYes: answer.kind === 'elicit' && answer.action === 'accept' && answer.content?.allow === true,
  };
}
