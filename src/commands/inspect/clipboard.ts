import { z } from 'zod';
import { Refusal } from '../../protocol/refusal.ts';
import { textView } from '../../render/text.ts';
import { counted } from '../../view/line.ts';
import { type Call, type CommandSet, defineCommand } from '../define.ts';
import { withScratchPage } from './scratch-page.ts';

const common = { topic: 'State', safety: 'clipboard', blockedByDialog: false, paths: {} } as const;

const system = z.boolean().optional().describe('The person’s clipboard in place of the session’s, once they approve');

/** Copies or pastes in a scratch page's field, which reaches the system's clipboard with no site's permission. */
async function useSystemClipboard(call: Call, command: 'copy' | 'paste', text = ''): Promise<string> {
  if ((await call.runtime.tabs()).browser.facts.headless)
    throw new Refusal('unsupported', 'A headless browser does not reach the system’s clipboard.');
  let pasted = '';
  await withScratchPage(call, async (page) => {
    await page.evaluate(
      call.op,
      `window.field = document.body.appendChild(document.createElement('textarea'));
      field.oncopy = (event) => { event.clipboardData.setData('text/plain', ${JSON.stringify(text)}); return false };
      field.value = 'selection'; field.focus(); field.select();
      field.onpaste = (event) => { window.pasted = event.clipboardData.getData('text/plain'); return false }; 0`,
    );
    await page.keys(call.op, [{ type: 'keyDown', commands: [command] }]);
    pasted = (await page.evaluate(call.op, `(window.pasted ?? '').slice(0, 1e7)`)) as string;
  });
  return pasted;
}

function copiedText({ runtime }: Call): string {
  const { content, origins } = runtime.session.clipboard;
  if (!origins) return content['text/plain'] ?? '';
  throw new Refusal('denied', `The clipboard holds a secret, which can only be pasted on ${origins.join(' and ')}.`);
}

const read = defineCommand({
  ...common,
  name: 'clipboard read',
  summary: 'Get the text on the session’s clipboard',
  details: 'Each session has a clipboard of its own, which its keys and its pages use.',
  examples: ['clipboard read'],
  args: z.object({ system }),
  readOnly: true,
  needs: (args) => ({ systemClipboard: args.system }),
  result: z.string(),
  async run(call, args) {
    const value = args.system ? await useSystemClipboard(call, 'paste') : copiedText(call);
    return { text: textView(value || '(empty)', 'clipboard.txt'), value };
  },
});

const write = defineCommand({
  ...common,
  name: 'clipboard write',
  summary: 'Put text on the session’s clipboard',
  examples: ['clipboard write "SO-1041"'],
  args: z.object({ text: z.string(), system }),
  positionals: ['text'],
  input: 'text',
  readOnly: false,
  needs: (args) => ({ systemClipboard: args.system }),
  async run(call, { text, ...args }) {
    if (args.system) await useSystemClipboard(call, 'copy', text);
    else call.runtime.session.clipboard = { content: { 'text/plain': text } };
    return { text: `copied ${counted(text.length, 'character')}` };
  },
});

export default { commands: [read, write], tools: [] } satisfies CommandSet;
