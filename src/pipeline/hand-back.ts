import { changesSince, isEmpty } from '../engine/changes.ts';
import type { Tab } from '../engine/tab.ts';
import { Refusal } from '../protocol/refusal.ts';
import { maskedOutcome } from '../render/mask.ts';
import { type Part, warning } from '../render/outcome.ts';
import { changesViews } from '../render/page.ts';
import { render } from '../render/render.ts';
import type { RunningCall } from './call.ts';
import { Outputs } from './outputs.ts';
import { resolve } from './parse.ts';
import { policy } from './policy.ts';

/** Tells of each tab that a person has handed back, and of what changed there since the agent last saw it. */
export async function reportHandBacks(call: RunningCall, tokens: number): Promise<string> {
  const { returned, takeovers } = call.supervision;
  const due = [...returned].filter(([owned]) => !takeovers.has(owned));
  const budget = Math.max(1, tokens / due.length);
  const texts: string[] = [];
  for (const [owned, news] of due) {
    returned.delete(owned);
    const outcome = { text: [warning(news), ...(await changesIn(call, owned.tab, budget))] };
    const { mask } = call.policy;
    const { text, warnings = [] } = await render(maskedOutcome(mask, outcome), {
      budget,
      mask,
      writer: new Outputs(call),
    });
    texts.push(text);
    call.warnings.push(...warnings);
  }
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
