import { useState } from 'preact/hooks';
import { MAX_NOTE_LENGTH, type SessionView, type TabView } from '../protocol/dashboard.ts';
import { Icon } from './icon.tsx';
import type { Line } from './line.ts';
import { Screen } from './screen.tsx';
import { Notice } from './welcome.tsx';
import { counted, moodOf, statusOf, tabName } from './wording.ts';

interface Props {
  line: Line;
  session: SessionView;
  tab: TabView | undefined;
  chooseTab(key: string): void;
  now: number;
  /** False behind a tab link, which knows nothing of the session. */
  whole: boolean;
}

/** One session, with a live picture of one of its tabs. */
export function Stage({ line, session, tab, chooseTab, now, whole }: Props) {
  return (
    <section class="stage" aria-label={`Session ${session.name}`} style={{ '--own': session.color }}>
      <div class="stage-head">
        <span class="swatch" />
        <h2 class="clipped">{session.name}</h2>
        {whole && <span class={`badge ${moodOf(session, now)}`}>{statusOf(session, now)}</span>}
        <span class="totals">{whole && `${counted(session.calls, 'call')} · ${counted(session.tokens, 'token')}`}</span>
        {whole && <SessionButtons {...{ line, session }} />}
      </div>
      {tab && (tab.request || tab.takenOver) && <HandBack key={tab.key} {...{ line, tab }} />}
      {tab ? (
        <div class={tab.takenOver ? 'window yours' : 'window'}>
          <div class="tabs">
            {session.tabs.map((each) => (
              <button type="button" key={each.key} aria-current={each === tab} onClick={() => chooseTab(each.key)}>
                <small>{each.id}</small>
                <span class="clipped">{tabName(each)}</span>
                {each.request && <Icon name="bell" />}
              </button>
            ))}
          </div>
          <div class="address">
            <span class="clipped" title={tab.url}>
              {tab.url}
            </span>
            {!tab.takenOver && (
              <button type="button" onClick={() => line.send({ type: 'take over', tab: tab.key })}>
                <Icon name="pointer" />
                Take over
              </button>
            )}
          </div>
          <Screen key={tab.key} {...{ line, tab }} />
        </div>
      ) : (
        <Notice title="No tabs">This session has nothing open.</Notice>
      )}
    </section>
  );
}

function SessionButtons({ line, session: { name, paused } }: Pick<Props, 'line' | 'session'>) {
  const [isSure, setSure] = useState(false);
  const end = (): void => (isSure ? line.send({ type: 'end', session: name }) : setSure(true));
  return (
    <>
      <button type="button" onClick={() => line.send({ type: 'pause', session: name, paused: !paused })}>
        <Icon name={paused ? 'play' : 'pause'} />
        {paused ? 'Resume' : 'Pause'}
      </button>
      <button type="button" class={isSure ? 'danger' : ''} onClick={end} onBlur={() => setSure(false)}>
        <Icon name="close" />
        {isSure ? 'End it, and close its tabs' : 'End'}
      </button>
    </>
  );
}

function HandBack({ line, tab: { key, request } }: { line: Line; tab: TabView }) {
  const [note, setNote] = useState('');
  const submit = (event: Event): void => {
    event.preventDefault();
    line.send({ type: 'hand back', tab: key, note });
  };
  return (
    <form class={request ? 'callout' : 'callout yours'} onSubmit={submit}>
      <Icon name={request ? 'bell' : 'pointer'} />
      <p>
        <small>{request ? 'The agent asks' : 'The agent waits'}</small>
        {request ?? 'This tab is yours. What you type in it is hidden from the agent.'}
      </p>
      <input
        aria-label="Note for the agent"
        placeholder="Note for the agent"
        maxLength={MAX_NOTE_LENGTH}
        value={note}
        onInput={(event) => setNote(event.currentTarget.value)}
      />
      <button type="submit" id="hand-back" class="primary">
        <Icon name="check" />
        {request ? 'Done' : 'Hand back'}
      </button>
    </form>
  );
}
