// Which session and tab the page shows. It never moves from a tab that the person works in to one that they did not choose.
import { useEffect, useState } from 'preact/hooks';
import type { SessionView, TabView } from '../protocol/dashboard.ts';
import { leadingTab } from './wording.ts';

export interface Choice {
  session?: string;
  /** Without one, the view follows the agent. */
  tab?: string;
  /** The person has given input to that tab, so its popups are followed and get their keys. */
  isInHand?: boolean;
}

const needsPerson = ({ tabs }: SessionView): boolean => tabs.some(({ request, takenOver }) => request || takenOver);

export function tabOf(session: SessionView, { tab: key, isInHand }: Choice): TabView | undefined {
  const chosen = session.tabs.find((tab) => tab.key === key) ?? (isInHand ? undefined : leadingTab(session));
  const followsPopups = chosen && (chosen.takenOver || chosen.request) && (isInHand || chosen.key !== key);
  return followsPopups ? (session.tabs.findLast(({ root }) => root === chosen.root) ?? chosen) : chosen;
}

/** The choice outlasts a reload. */
export function useChoice(sessions: SessionView[] | undefined) {
  const [choice, choose] = useState<Choice>(() => JSON.parse(sessionStorage.getItem(location.search) ?? '{}'));
  const all = sessions ?? [];
  const session = choice.session ? all.find(({ name }) => name === choice.session) : (all.find(needsPerson) ?? all[0]);
  // A renamed session is known by its tab.
  const shown = session ?? all.find(({ tabs }) => tabs.some(({ key }) => key === choice.tab));
  const isEmpty = sessions?.length === 0;
  useEffect(() => {
    if (shown) choose((last) => ({ ...last, session: shown.name }));
    else if (isEmpty) choose({});
  }, [shown?.name, isEmpty]);
  useEffect(() => sessionStorage.setItem(location.search, JSON.stringify(choice)), [choice]);
  return { choice, choose, session: shown, tab: shown && tabOf(shown, choice) };
}
