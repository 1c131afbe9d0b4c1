import { z } from 'zod';
import { type CommandSet, defineCommand, toolFor } from '../define.ts';

const open = defineCommand({
  name: 'open',
  topic: 'Navigate',
  summary: 'Go to a URL',
  examples: ['open https://example.com'],
  args: z.object({ url: z.string() }),
  positionals: ['url'],
  safety: 'act',
  readOnly: false,
  blockedByDialog: false,
  paths: {},
  async run(call, { url }) {
    const tab = await call.tabOrNew();
    await tab.cdp.send(call.op, 'Page.navigate', { url });
    return { text: `page ${tab.id} ${url}` };
  },
});

export const navigation: CommandSet = { commands: [open], tools: [toolFor(open, 'browser_navigate')] };
