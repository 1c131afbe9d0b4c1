import fs from 'node:fs/promises';
import { errorMessage } from '../platform/errors.ts';
import type { Browser } from './browser.ts';
import type { Plan } from './plan.ts';
import { descriptionPrompt } from './prompt.ts';
import type { Model } from './providers.ts';
import type { Requests, ToolCall } from './requests.ts';
import { type Result, resultOf } from './result.ts';
import { clipped } from './text.ts';
import { SCREENSHOT } from './tools.ts';

const DESCRIPTION_CHARACTERS = 6000;

/** Takes screenshots, and gives each to the model as an image, as a description or, failing that, as the tree. */
export class Vision {
  constructor(
    private readonly plan: Plan,
    private readonly browser: Browser,
    private readonly requests: Requests,
    private readonly signal: AbortSignal,
  ) {}

  async screenshot(call: ToolCall, { annotate, question }: Record<string, unknown>): Promise<Result> {
    const receipt = await this.browser.call(SCREENSHOT, { type: 'jpeg', annotate });
    const result = resultOf(call, receipt, false);
    const picture = receipt.events.findLast((event) => event.type === 'image');
    if (!picture) return result;
    try {
      const image = await fs.readFile(picture.path, 'base64');
      if (this.plan.visionMode === 'images') return { ...result, image };
      const asked = typeof question === 'string' ? question : undefined;
      const description = await this.describe(image, descriptionPrompt(picture.width, picture.height, asked));
      return { ...result, text: `${result.text}\ndescription, with approximate coordinates: ${description}` };
    } catch (error) {
      this.signal.throwIfAborted();
      const tree = await this.browser.call('snapshot');
      const text = `! The screenshot cannot be shown, so here is the tree. ${errorMessage(error)}\n${tree.text}`;
      return { ...result, text, shows: tree.ok ? 'page' : undefined, receipt: tree };
    }
  }

  /** One deadline holds for all the viewers together. */
  private async describe(image: string, prompt: string): Promise<string> {
    const { visionTimeout } = this.plan.limits;
    const deadline = AbortSignal.timeout(visionTimeout);
    let failure: unknown;
    for (const visionModel of this.plan.visionModels) {
      try {
        return await this.askViewer(visionModel, image, prompt, AbortSignal.any([this.signal, deadline]));
      } catch (error) {
        if (deadline.aborted) throw new Error(`${visionModel.name} gave no description within ${visionTimeout} ms.`);
        failure = error;
      }
    }
    throw failure;
  }

  private async askViewer(visionModel: Model, image: string, prompt: string, signal: AbortSignal): Promise<string> {
    const content = [
      { type: 'image' as const, image, mediaType: 'image/jpeg' },
      { type: 'text' as const, text: prompt },
    ];
    const { text } = await this.requests.send(
      visionModel,
      { messages: [{ role: 'user', content }], retries: 1 },
      signal,
    );
    if (!text) throw new Error(`${visionModel.name} gave an empty description.`);
    return clipped(text, DESCRIPTION_CHARACTERS);
  }
}
