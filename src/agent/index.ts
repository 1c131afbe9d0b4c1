import path from 'node:path';
import { profileIn } from '../platform/paths.ts';
import { Browser } from './browser.ts';
import { Loop } from './loop.ts';
import { planOf } from './plan.ts';
import { Stop } from './stop.ts';
import { Transcript } from './transcript.ts';
import type { AgentOptions, AgentResult } from './types.ts';

export type { AgentEvent, AgentOptions, AgentResult, StopReason, Usage } from './types.ts';

/**
 * Has a model carry out `task` in the browser. Wrong options, such as a missing key, reject with an error that has a
 * `code` and a `message`. However the task itself ends, that is a result.
 */
export async function runAgent(task: string, options: AgentOptions = {}): Promise<AgentResult> {
  const plan = planOf(task, options);
  const env = options.env ?? process.env;
  const profile = profileIn(env, options.profile);
  const { signal, release } = stopSignal(plan.limits.timeout, options.signal);
  const browser = new Browser(options, plan.limits.budget, signal);
  try {
    const transcript = new Transcript(plan, browser);
    const result = await new Loop(plan, browser, transcript, { ...options, signal }).run();
    return { ...result, transcript: await transcript.save(path.join(profile.folder, 'transcripts'), result) };
  } finally {
    release();
    await browser.close();
  }
}

function stopSignal(timeoutMs: number, given: AbortSignal | undefined): { signal: AbortSignal; release(): void } {
  const control = new AbortController();
  const expire = (): void =>
    control.abort(new Stop('time_limit', `The task reached its time limit of ${timeoutMs} ms.`));
  const cancel = (): void => control.abort(new Stop('cancelled', 'The task was cancelled.'));
  const timer = setTimeout(expire, timeoutMs);
  given?.addEventListener('abort', cancel);
  if (given?.aborted) cancel();
  return {
    signal: control.signal,
    release() {
      clearTimeout(timer);
      given?.removeEventListener('abort', cancel);
    },
  };
}
