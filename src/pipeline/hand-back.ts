import { changesSince, isEmpty } from '../engine/changes.ts';
import type { Tab } from '../engine/tab.ts';
import type { Mask } from '../policy/mask.ts';
import { Refusal } from '../protocol/refusal.ts';
import { maskedOutcome } from '../render/mask.ts';
import { type Part, warning } from '../render/outcome.ts';
import { changesViews } from '../render/page.ts';
import { render } from '../render/render.ts';
import type { RunningCall } from './call.ts';
import { Outputs } from './outputs.ts';
import { resolve } from './parse.ts';
import { policy } from './policy.ts';

/** Tells what people have decided, and what changed in each tab that they have worked in since the agent last saw it. */
export async function reportHandBacks(call: RunningCall, tokens: number): Promise<string> {
  const { supervision, session, enforcement } = call;
  const { news } = supervision.state;
  const budget = Math.max(1, tokens / news.length);
  const texts: string[] = [];
  const tell = async (parts: Part[], mask: Mask | undefined): Promise<void> => {
    const options = { budget, mask, writer: new Outputs(call) };
    const { text, warnings = [] } = await render(maskedOutcome(mask, { text: parts }), options);
    texts.push(text);
    call.warnings.push(...warnings);
  };
  for (const [index, { text, key }] of news.entries()) {
    // A note is meant for the agent, also where the person has typed the same words in the page.
    await tell([warning(text)], enforcement.policy.secrets.mask);
    const owned = [...session.tabs.values()].find(({ tab }) => tab.page.id === key);
    const isLast = news.findLastIndex((other) => other.key === key) === index;
    if (owned && isLast && !supervision.isHeld(owned))
      await tell(await changesIn(call, owned.tab, budget), call.policy.mask);
  }
  supervision.apply({ type: 'hear news', count: news.length });
  return texts.join('\n');
}

async function changesIn(call: RunningCall, tab: Tab, budget: number): Promise<Part[]> {
  try {
    // It shows what a snapshot would, and the person may have gone where no agent may.
    await policy(call, { ...resolve({ command: 'snapshot', args: {} }), depth: 1 });
    call.policy.allowTab(tab);
    if (tab.state.isHeld) throw tab.state.obstruction();
    const changes = await changesSince(call.op, tab, budget);
    return changes.kind === 'changes' && isEmpty(changes) ? ['no change seen'] : changesViews(tab, changes);
  } catch (error) {
    return [warning(`What changed cannot be shown: ${Refusal.from(error).message}`)];
  }
}
