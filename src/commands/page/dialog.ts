import { z } from 'zod';
import { answerDialog } from '../../engine/actions/dialog.ts';
import { type CommandSet, defineCommand, defineTool } from '../define.ts';
import { act, acting } from './common.ts';

const answering = { ...acting, topic: 'Enter', blockedByDialog: false };
const HELD = { catchesUp: false };

const accept = defineCommand({
  ...answering,
  name: 'dialog accept',
  summary: 'Answer an alert, confirm, prompt or leave-page dialog with OK',
  examples: ['dialog accept', 'dialog accept "New name"'],
  args: z.object({ text: z.string().optional().describe('For a prompt') }),
  positionals: ['text'],
  run: (call, { text }) => act(call, (action) => answerDialog(action, true, text), HELD),
});

const dismiss = defineCommand({
  ...answering,
  name: 'dialog dismiss',
  summary: 'Answer it with Cancel',
  examples: ['dialog dismiss'],
  args: z.object({}),
  run: (call) => act(call, (action) => answerDialog(action, false), HELD),
});

const dialogTool = defineTool({
  name: 'browser_handle_dialog',
  description: 'Answer the open alert, confirm or prompt.',
  args: z.object({ accept: z.boolean(), promptText: z.string().optional() }),
  readOnly: false,
  invocation: ({ accept, promptText }) =>
    accept ? { command: 'dialog accept', args: { text: promptText } } : { command: 'dialog dismiss', args: {} },
});

export default { commands: [accept, dismiss], tools: [dialogTool] } satisfies CommandSet;
