import type { Overview } from '../protocol/dashboard.ts';
import { Icon } from './icon.tsx';
import type { LineState } from './line.ts';
import { counted, moodOf } from './wording.ts';

const STATES: Record<LineState, string> = {
  connecting: 'Connecting',
  open: 'Live',
  lost: 'Down',
  ended: 'Disconnected',
};

const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem('theme') ?? '';

/** Going back to the system's theme follows the system again. */
function switchTheme(): void {
  const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  dataset.theme = dataset.theme === other ? '' : other;
  localStorage.setItem('theme', dataset.theme);
}

interface Props {
  overview: Overview | undefined;
  state: LineState;
  now: number;
  waiting: number;
}

export function Header({ overview, state, now, waiting }: Props) {
  const sessions = overview?.scope === 'profile' ? overview.sessions : [];
  const working = sessions.filter((session) => moodOf(session, now) === 'working').length;
  const tabs = sessions.reduce((sum, session) => sum + session.tabs.length, 0);
  return (
    <header class="top">
      <span class="logo">
        <Icon name="logo" />
      </span>
      <h1>tabyard</h1>
      {overview && <span class="profile clipped">{overview.label}</span>}
      <span class="totals">
        {sessions.length > 0 && `${counted(sessions.length, 'session')} · ${working} working · ${counted(tabs, 'tab')}`}
      </span>
      <span role="status">{waiting > 0 && <span class="badge asking">{waiting} waiting for you</span>}</span>
      <span class={`connection ${state}`} role="status">
        {STATES[state]}
      </span>
      <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
