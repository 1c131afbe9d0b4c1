import { useEffect, useState } from 'preact/hooks';
import type { Overview, SessionView } from '../protocol/dashboard.ts';
import { Approvals } from './approvals.tsx';
import { Header } from './header.tsx';
import { type Line, type LineState, useNews } from './line.ts';
import { SessionList } from './session-list.tsx';
import { Stage } from './stage.tsx';
import { Timeline } from './timeline.tsx';
import { Notice, Welcome } from './welcome.tsx';
import { leadingTab } from './wording.ts';

const COMPLAINT_MS = 6000;

const needsPerson = ({ tabs }: SessionView): boolean => tabs.some(({ request, takenOver }) => request || takenOver);

export function App({ line }: { line: Line }) {
  const [state, setState] = useState<LineState>('connecting');
  const [overview, setOverview] = useState<Overview>();
  const [complaint, setComplaint] = useState('');
  const [chosen, choose] = useState<{ session?: string; tab?: string }>({});
  const visible = useVisibility();
  const now = useClock();
  useNews(line, (news) => {
    if (news.type === 'state') setState(news.state);
    if (news.type === 'overview') setOverview(news.overview);
    if (news.type === 'refused') setComplaint(news.message);
  });

  const { sessions = [], approvals = [], scope, label = '' } = overview ?? {};
  const session = sessions.find(({ name }) => name === chosen.session) ?? sessions.find(needsPerson) ?? sessions[0];
  const tab = session && (session.tabs.find(({ key }) => key === chosen.tab) ?? leadingTab(session));
  const followed = scope === 'profile' ? session?.name : undefined;
  const waiting = approvals.length + sessions.filter(({ tabs }) => tabs.some(({ request }) => request)).length;

  // The view stays on a session, whichever others come to need somebody.
  useEffect(() => choose((last) => ({ ...last, session: session?.name })), [session?.name]);
  useEffect(() => {
    if (state === 'open') line.send({ type: 'watch', visible, session: followed, tab: tab?.key });
  }, [state, visible, followed, tab?.key]);
  useEffect(() => {
    if (label) document.title = `${label} - tabyard${waiting ? ` (${waiting} waiting)` : ''}`;
  }, [label, waiting]);
  useEffect(() => {
    const timer = setTimeout(() => setComplaint(''), COMPLAINT_MS);
    return () => clearTimeout(timer);
  }, [complaint]);

  const content = () => {
    if (state === 'ended')
      return <Notice title="This link has ended">Ask the agent for a new one, or run tabyard dashboard.</Notice>;
    if (!overview) return <Notice title="Connecting">Looking for tabyard on this computer.</Notice>;
    if (session) {
      const chooseTab = (key: string): void => choose({ session: session.name, tab: key });
      return <Stage key={session.name} {...{ line, session, tab, now, chooseTab }} whole={scope === 'profile'} />;
    }
    return scope === 'tab' ? (
      <Notice title="This tab has closed">There is nothing left to do here.</Notice>
    ) : (
      <Welcome />
    );
  };
  const isFull = followed !== undefined && state !== 'ended';

  return (
    <div class={isFull ? 'app full' : 'app'}>
      <Header {...{ overview, state, now, waiting }} />
      {isFull && <SessionList {...{ sessions, now }} chosen={followed} choose={(name) => choose({ session: name })} />}
      <main>
        {state !== 'ended' && <Approvals {...{ line, approvals }} />}
        {content()}
      </main>
      {isFull && <Timeline key={followed} line={line} session={followed} running={session?.running} />}
      <div class="complaint" role="alert">
        {complaint}
      </div>
    </div>
  );
}

function useVisibility(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    update();
    document.addEventListener('visibilitychange', update);
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return visible;
}

function useClock(): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
