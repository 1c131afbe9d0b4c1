import { reportChanges } from '../engine/report.ts';
import type { Supervision } from '../oversight/supervision.ts';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { OwnedTab } from '../sessions/session.ts';
import type { Clearance } from './call-policy.ts';
import { resolve } from './parse.ts';

/** Tells of each tab that a person has handed back, and of what changed there since the agent last saw it. */
export async function reportHandBacks(
  op: Operation,
  { returned, takeovers }: Supervision,
  clearance: Clearance,
  budget: number,
): Promise<string> {
  const due = [...returned].filter(([owned]) => !takeovers.has(owned));
  const lines: string[] = [];
  for (const [owned, news] of due) {
    returned.delete(owned);
    lines.push(`! ${news}`, await changesIn(op, owned, clearance, budget / due.length));
  }
  return lines.join('\n');
}

async function changesIn(op: Operation, { tab }: OwnedTab, clearance: Clearance, budget: number): Promise<string> {
  try {
    // It shows what a snapshot would, and the person may have gone where no agent may.
    await clearance.admit(resolve({ command: 'snapshot', args: {} }), false);
    clearance.allowTab(tab);
    if (tab.state.isHeld) throw tab.state.obstruction();
    return (await reportChanges(op, tab, Math.max(1, budget))).text || 'no change seen';
  } catch (error) {
    return `! What changed cannot be shown: ${Refusal.from(error).message}`;
  }
}
