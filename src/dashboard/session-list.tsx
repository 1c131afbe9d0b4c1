import { useState } from 'preact/hooks';
import type { SessionView } from '../protocol/dashboard.ts';
import { leadingTab, moodOf, statusOf, tabName } from './wording.ts';

/** A shorter list is taken in at a glance. */
const FILTER_FROM = 9;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, End: Infinity, Home: -Infinity };

interface Props {
  sessions: SessionView[];
  chosen: string;
  choose(name: string): void;
  now: number;
}

export function SessionList({ sessions, chosen, choose, now }: Props) {
  const [filter, setFilter] = useState('');
  const wanted = sessions.length >= FILTER_FROM ? filter.trim().toLowerCase() : '';
  const isUrgent = (session: SessionView): number => Number(/asking|yours/.test(moodOf(session, now)));
  // By name otherwise, so that rows do not jump about under the pointer.
  const listed = sessions
    .filter(({ name, tabs }) =>
      [name, ...tabs.flatMap(({ title, url }) => [title, url])].join('\n').toLowerCase().includes(wanted),
    )
    .sort((a, b) => isUrgent(b) - isUrgent(a) || a.name.localeCompare(b.name, 'en', { numeric: true }));
  const tabStop = listed.find(({ name }) => name === chosen) ?? listed[0];

  const step = (event: KeyboardEvent, from: number): void => {
    const by = STEPS[event.key];
    if (!by) return;
    event.preventDefault();
    const rows = (event.currentTarget as HTMLElement).closest('ul')?.querySelectorAll('button');
    const row = rows?.[Math.max(0, Math.min(listed.length - 1, from + by))];
    row?.focus();
    row?.click();
  };

  return (
    <nav class="sessions" aria-label="Sessions">
      <h2 class="caption">Sessions</h2>
      {sessions.length >= FILTER_FROM && (
        <input
          type="search"
          aria-label="Filter sessions"
          placeholder="Filter by name or page"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <ul>
        {listed.map((session, index) => {
          const tab = leadingTab(session);
          return (
            <li key={session.name}>
              <button
                type="button"
                style={{ '--own': session.color }}
                aria-current={session.name === chosen}
                tabIndex={session === tabStop ? 0 : -1}
                onClick={() => choose(session.name)}
                onKeyDown={(event) => step(event, index)}
              >
                <span class="swatch" />
                <b class="clipped">{session.name}</b>
                <span class={`badge ${moodOf(session, now)}`}>{statusOf(session, now)}</span>
                <small class="clipped">{tab ? tabName(tab) : 'No tabs'}</small>
              </button>
            </li>
          );
        })}
      </ul>
      {listed.length === 0 && <p class="nothing">No session matches.</p>}
    </nav>
  );
}
