// The clipboard is reached as a person reaches it, by copying and pasting in a field. No site needs a permission for that.
import { z } from 'zod';
import { counted } from '../../view/line.ts';
import { type Call, type CommandSet, defineCommand } from '../define.ts';
import { withinBudget } from '../page/common.ts';
import { withScratchPage } from './scratch-page.ts';

const common = { topic: 'State', safety: 'clipboard', blockedByDialog: false, paths: {} } as const;

async function edit(call: Call, command: 'copy' | 'paste', text: string): Promise<string> {
  let pasted = '';
  await withScratchPage(call, async (page) => {
    await page.evaluate(`window.field = document.body.appendChild(document.createElement('textarea'));
      field.oncopy = (event) => { event.clipboardData.setData('text/plain', ${JSON.stringify(text)}); return false };
      field.value = 'selection'; field.focus(); field.select();
      field.onpaste = (event) => { window.pasted = event.clipboardData.getData('text/plain'); return false }; 0`);
    await page.cdp.send(call.op, 'Input.dispatchKeyEvent', { type: 'rawKeyDown', commands: [command] });
    pasted = (await page.evaluate(`(window.pasted ?? '').slice(0, 1e7)`)) as string;
  });
  return pasted;
}

const read = defineCommand({
  ...common,
  name: 'clipboard read',
  summary: 'Get the clipboard’s text',
  details: 'A browser has one clipboard. A headed one shares it with the person.',
  examples: ['clipboard read'],
  args: z.object({}),
  readOnly: true,
  async run(call) {
    const value = await edit(call, 'paste', '');
    return { ...(await withinBudget(call, value || '(empty)', 'clipboard.txt')), value };
  },
});

const write = defineCommand({
  ...common,
  name: 'clipboard write',
  summary: 'Put text on the clipboard',
  examples: ['clipboard write "SO-1041"'],
  args: z.object({ text: z.string() }),
  positionals: ['text'],
  input: 'text',
  readOnly: false,
  async run(call, { text }) {
    await edit(call, 'copy', text);
    return { text: `copied ${counted(text.length, 'character')}` };
  },
});

export const clipboardCommands: CommandSet = { commands: [read, write], tools: [] };
