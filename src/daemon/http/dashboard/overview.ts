import type { PageInfo } from '../../../driver/page.ts';
import { shadeOf } from '../../../oversight/oversight.ts';
import type { Supervision } from '../../../oversight/supervision.ts';
import type { Services } from '../../../pipeline/call.ts';
import type { Overview, SessionView, TabView } from '../../../protocol/dashboard.ts';
import { Operation } from '../../../protocol/operation.ts';
import { tabInfoOf } from '../../../sessions/pages.ts';
import type { Profile } from '../../../sessions/profile.ts';
import type { OwnedTab, Session } from '../../../sessions/session.ts';
import { shortened } from '../../../view/line.ts';

const LIST_LIMIT_MS = 1000;
const TEXT_LENGTH = 300;

type Targets = Map<string, PageInfo>;

export function findTab(profile: Profile, targetId: string): OwnedTab | undefined {
  return profile.sessions.live.flatMap(({ tabs }) => [...tabs.values()]).find(({ tab }) => tab.page.id === targetId);
}

export async function overviewOf(services: Services): Promise<Overview> {
  const { profile, enforcement } = services;
  const targets = await targetsOf(profile);
  const oversight = services.oversight;
  return {
    scope: 'profile',
    label: enforcement.policy.readableRules?.settings.label ?? profile.paths.name,
    sessions: profile.sessions.live.map((session) => sessionView(session, oversight.over(session), targets)),
    approvals: oversight.approvals,
  };
}

/** What a tab link may know: the tab, and whose it is. */
export function narrowed({ label, sessions }: Overview, targetId: string): Overview {
  const owners = sessions.flatMap(({ name, color, paused, tabs }): SessionView[] => {
    const own = tabs.filter(({ key }) => key === targetId);
    return own.length > 0 ? [{ name, color, paused, tabs: own, lastUsed: 0, calls: 0, tokens: 0 }] : [];
  });
  return { scope: 'tab', label, sessions: owners, approvals: [] };
}

/** The engine learns a title only when its agent looks, and the browser knows it all along. */
async function targetsOf({ allRunning }: Profile): Promise<Targets> {
  const lists = allRunning.map(({ pages }) =>
    Operation.run({ timeoutMs: LIST_LIMIT_MS }, (op) => pages.list(op)).catch(() => []),
  );
  return new Map((await Promise.all(lists)).flat().map((info) => [info.id, info]));
}

function sessionView(session: Session, supervision: Supervision, targets: Targets): SessionView {
  const { name, lastUsed, currentTab } = session;
  const { paused, turn, timeline } = supervision;
  const tabs = [...session.tabs.values()].map((owned) => tabView(owned, supervision, targets));
  const { calls, tokens } = timeline;
  return {
    name,
    color: shadeOf(session),
    paused,
    running: turn?.command.name,
    lastUsed,
    calls,
    tokens,
    currentTab,
    tabs,
  };
}

function tabView(owned: OwnedTab, supervision: Supervision, targets: Targets): TabView {
  const { id, page, dialog, info } = owned.tab;
  const key = page.id;
  const target = targets.get(key);
  const { title, url } = target ? tabInfoOf(id, target) : info;
  return {
    key,
    id,
    title: shortened(title, TEXT_LENGTH),
    url: shortened(url, TEXT_LENGTH),
    takenOver: supervision.takeovers.has(owned),
    request: supervision.requestFor(owned)?.message,
    dialog,
  };
}
