import { approve } from '../client/approval.ts';
import { quoted } from '../parsers/argument-values.ts';
import type { Receipt } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { questionOf } from '../protocol/safety.ts';
import { nearest } from '../text/nearest.ts';
import type { Browser } from './browser.ts';
import type { ToolCall } from './requests.ts';
import { type Result, refusedResult, resultOf } from './result.ts';
import { printable } from './text.ts';
import { EVALUATE, EXTRACT, NOTE, type OfferedTool, SCREENSHOT } from './tools.ts';
import type { Vision } from './vision.ts';

/** Notes are never collapsed, so they need a bound of their own. */
const MAX_NOTE_CHARACTERS = 60_000;

type Args = Record<string, unknown>;

interface Parts {
  tools: OfferedTool[];
  browser: Browser;
  vision: Vision;
  mayEvaluate: boolean;
  ask: ((question: string) => Promise<boolean>) | undefined;
}

/** Runs the model's calls: only those that it was offered, and only with the approval that each needs. */
export class Toolbox {
  /** Where the session's tab was last seen. */
  url: string | undefined;
  private noted = 0;

  constructor(private readonly parts: Parts) {}

  async run(call: ToolCall): Promise<Result> {
    const tool = this.parts.tools.find(({ name }) => name === call.name);
    // Extracting can turn pages, but its reply is the page's data and tells of no deed.
    const isAction = !tool?.readOnly && call.name !== EXTRACT;
    try {
      // The daemon would also run a command by its own name, such as `config set`.
      if (!tool) throw this.unknownTool(call.name);
      const args = argumentsOf(call);
      if (tool.name === NOTE) return this.note(call, args);
      if (tool.name === SCREENSHOT) return await this.parts.vision.screenshot(call, args);
      if (tool.name === EVALUATE && !this.parts.mayEvaluate) await this.approveScript(args);
      const receipt = await this.send(tool.name, args);
      this.url = receipt.tab?.url ?? this.url;
      return resultOf(call, receipt, isAction);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return refusedResult(call, error, isAction);
    }
  }

  /** Where the profile's policy asks, the question goes to the person, and the model has no part in the answer. */
  private async send(name: string, args: Args): Promise<Receipt> {
    const { browser, ask: askPerson } = this.parts;
    for (;;) {
      const receipt = await browser.call(name, args);
      const ask = receipt.refusal?.ask;
      if (!ask || !(await askPerson?.(questionOf(ask)))) return receipt;
      const final = await approve((request) => browser.call(request.command, request.args), ask, receipt);
      if (final) return final;
    }
  }

  private async approveScript(args: Args): Promise<void> {
    const { ask } = this.parts;
    const next = 'use the other tools';
    if (!ask) throw new Refusal('needs_approval', 'A person must approve each script, and none can be asked.', next);
    // The person must see all of the script, and a control character could hide a part of it.
    const shown = JSON.stringify(args).replace(
      /[\p{Cc}\p{Cf}]/gu,
      (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`,
    );
    if (await ask(`May the agent run this script on ${this.url ?? 'its page'}, once? ${shown}`)) return;
    throw new Refusal('denied', 'The person did not approve this script.', next);
  }

  private note(call: ToolCall, { text }: Args): Result {
    if (typeof text !== 'string' || !text.trim()) throw new Refusal('invalid_arguments', 'note: text is missing.');
    if (this.noted + text.length > MAX_NOTE_CHARACTERS) {
      const message = `Notes may have ${MAX_NOTE_CHARACTERS} characters in all, and this one was not kept.`;
      throw new Refusal('too_large', message, 'note less, or answer with what you have');
    }
    this.noted += text.length;
    return { call, status: 'done', text: 'noted', line: `noted: ${printable(text)}`, isAction: false };
  }

  private unknownTool(name: string): Refusal {
    const names = this.parts.tools.map((tool) => tool.name);
    return new Refusal('invalid_arguments', `There is no tool ${quoted(name)}.`, nearest(name, names));
  }
}

function argumentsOf({ name, input }: ToolCall): Args {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw new Refusal('invalid_arguments', `${name}: the arguments must be one JSON object.`);
  }
  // Models that must fill in every field send null for those that they have no use for.
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}
