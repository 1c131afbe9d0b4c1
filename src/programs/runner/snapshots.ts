import type { Locator, Page } from 'playwright-core';
import { Refusal } from '../../protocol/refusal.ts';
import type { Layer } from './api.ts';
import type { Daemon } from './daemon.ts';
import type { Tabs } from './tabs.ts';
import { asTarget } from './targets.ts';

type Options = NonNullable<Parameters<Locator['ariaSnapshot']>[0]>;

/** `ariaSnapshot({ mode: 'ai' })` is our snapshot, so that there is one set of refs. */
export function snapshotLayer(daemon: Daemon, tabs: Tabs): Layer {
  return async (call, proceed) => {
    if (!call.method.startsWith('ariaSnapshot')) return proceed(call);
    const { mode, depth, boxes, timeout } = (call.args[0] ?? {}) as Options;
    if (mode !== 'ai') return proceed(call);
    if (call.method !== 'ariaSnapshot') {
      const message = `${call.method} would give refs of Playwright’s own, which nothing here resolves.`;
      throw new Refusal('unsupported', message, "ariaSnapshot({ mode: 'ai' })");
    }
    const tab = await tabs.idOf(tabs.pageBehind(call) as Page);
    const snapshot = (scope?: string) => daemon.ask('snapshot', tab, { scope, depth, boxes });
    return call.kind === 'page' ? snapshot() : asTarget(call.self as Locator, snapshot, timeout);
  };
}
