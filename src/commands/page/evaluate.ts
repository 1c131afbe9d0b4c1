import { z } from 'zod';
import { evaluate } from '../../engine/evaluate.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { fitted, printable } from '../../view/line.ts';
import { type Call, type CommandSet, defineCommand, defineTool } from '../define.ts';
import { act, acting, output, savedAs, target } from './common.ts';

/** Of the budget, the most that the result may take. The rest is for what the script changed. */
const RESULT_SHARE = 0.8;
const PREVIEW_TOKENS = 300;

const evalCommand = defineCommand({
  ...acting,
  name: 'eval',
  topic: 'Script',
  summary: 'Run JavaScript in the page, and get its result as JSON',
  details: 'It may be an expression, statements or a function, with await. A result over the budget goes to a file.',
  examples: ['eval document.title', `eval '(field) => field.validity.valid' --target e5`, 'eval --file totals.js'],
  args: z.object({
    code: z.string().min(1),
    target: target.optional().describe('The function’s argument; also named element'),
    output,
  }),
  positionals: ['code'],
  input: 'code',
  safety: 'evaluate',
  paths: { output: 'write' },
  async run(call, { code, target, output }) {
    let files: string[] | undefined;
    const outcome = await act(
      call,
      async (action) => {
        const element = target ? await action.find(target) : undefined;
        const did = action.step('eval', element, { code });
        const result = await action.send((op) => evaluate(op, action.tab, code, element));
        if (!result) return did('the script was interrupted, and gave no result');
        action.value = result.value;
        const shown = await resultText(call, result.value, output);
        files = shown.files;
        did(shown.text);
      },
      { lingers: false },
    );
    return { ...outcome, files };
  },
});

async function resultText(call: Call, value: unknown, file: string | undefined) {
  const json = printable(JSON.stringify(value) ?? 'undefined');
  const content = (): string => (typeof value === 'string' ? value : `${JSON.stringify(value, undefined, 1)}\n`);
  if (file) return savedAs(call, file, content());
  if (estimateTokens(json) <= call.budget * RESULT_SHARE) return { text: json, files: undefined };
  const saved = await savedAs(
    call,
    await call.newFile(typeof value === 'string' ? 'result.txt' : 'result.json'),
    content(),
  );
  return { ...saved, text: `${fitted(call.mask(json), Math.min(PREVIEW_TOKENS, call.budget / 2))}\n${saved.text}` };
}

const evaluateTool = defineTool({
  name: 'browser_evaluate',
  description: 'Run JavaScript in the page.',
  args: z.object({
    function: z.string().describe('() => …, or (element) => … with target'),
    target: target.optional(),
    filename: z.string().optional(),
  }),
  readOnly: false,
  invocation: (args) => ({
    command: 'eval',
    args: { code: args.function, target: args.target, output: args.filename },
  }),
});

export default { commands: [evalCommand], tools: [evaluateTool] } satisfies CommandSet;
