import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { type Overview, waitingIn } from '../protocol/dashboard.ts';
import { Answers, Approvals } from './approvals.tsx';
import { useChoice } from './choice.ts';
import { Header } from './header.tsx';
import { type Line, type LineState, useNews } from './line.ts';
import { SessionList } from './session-list.tsx';
import { Stage } from './stage.tsx';
import { Timeline } from './timeline.tsx';
import { Callout, Notice, Welcome } from './welcome.tsx';

const COMPLAINT_MS = 6000;

export function App({ line }: { line: Line }) {
  const [state, setState] = useState<LineState>('connecting');
  const [overview, setOverview] = useState<Overview>();
  const [complaint, setComplaint] = useState('');
  const visible = useVisibility();
  const now = useClock();
  useNews(line, (news) => {
    if (news.type === 'state') setState(news.state);
    if (news.type === 'overview') setOverview(news.overview);
    if (news.type === 'refused') setComplaint(news.message);
  });

  const { sessions = [], approvals = [], scope, label = '' } = overview ?? {};
  const { choice, choose, session, tab } = useChoice(overview?.sessions);
  const followed = scope === 'profile' ? session?.name : undefined;
  const waiting = overview ? waitingIn(overview) : 0;

  useEffect(() => {
    if (state === 'open') line.send({ type: 'watch', visible, session: followed, tab: tab?.key });
  }, [state, visible, followed, tab?.key, tab?.takenOver]);
  // A page that is out of sight draws no frames, after which other effects would run.
  useLayoutEffect(() => {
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
    if (session)
      return <Stage key={session.name} {...{ line, session, tab, now, choice, choose }} whole={scope === 'profile'} />;
    if (sessions.length > 0) return <Notice title={`${choice.session} has ended`}>Choose another session.</Notice>;
    return scope === 'tab' ? (
      <Notice title="This tab has closed">There is nothing left to do here.</Notice>
    ) : (
      <Welcome />
    );
  };
  const isFull = scope === 'profile' && sessions.length > 0 && state !== 'ended';

  return (
    <div class={isFull ? 'app full' : 'app'}>
      <Header {...{ overview, state, now, waiting }} />
      {isFull && (
        <SessionList {...{ sessions, now }} chosen={followed ?? ''} choose={(name) => choose({ session: name })} />
      )}
      <main>
        {state === 'lost' && (
          <Callout icon="bell" title="tabyard is not running">
            Nothing here works until its next command starts it again. Your decisions are kept, and this page reconnects
            by itself.
          </Callout>
        )}
        <fieldset disabled={state === 'lost'} aria-label="Controls">
          {state !== 'ended' && <Approvals {...{ line, approvals }} />}
          {content()}
          {state !== 'ended' && overview && <Answers {...{ line, overview }} />}
        </fieldset>
      </main>
      {isFull && followed && <Timeline key={followed} line={line} session={followed} running={session?.running} />}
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
