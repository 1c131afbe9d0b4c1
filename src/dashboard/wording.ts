import type { SessionView, TabView } from '../protocol/dashboard.ts';

/** An agent between two calls is thinking, and not idle. */
const THINKING_MS = 15_000;

export type Mood = 'asking' | 'yours' | 'paused' | 'working' | 'idle';

export function moodOf({ tabs, paused, running, lastUsed }: SessionView, now: number): Mood {
  if (tabs.some(({ takenOver }) => takenOver)) return 'yours';
  if (tabs.some(({ request }) => request)) return 'asking';
  if (paused) return 'paused';
  return running || now - lastUsed < THINKING_MS ? 'working' : 'idle';
}

export function statusOf(session: SessionView, now: number): string {
  const idle = `Idle ${durationText(now - session.lastUsed)}`;
  return { asking: 'Needs you', yours: 'You have it', paused: 'Paused', working: 'Working', idle }[
    moodOf(session, now)
  ];
}

/** The tab that a person would most want to see. */
export function leadingTab({ tabs, currentTab }: SessionView): TabView | undefined {
  return (
    tabs.find(({ takenOver, request }) => takenOver || request) ?? tabs.find(({ id }) => id === currentTab) ?? tabs[0]
  );
}

export function tabName({ title, url }: TabView): string {
  return title || url.replace(/^https?:\/\//, '');
}

export function durationText(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60_000) return `${ms < 10_000 ? (ms / 1000).toFixed(1) : Math.floor(ms / 1000)} s`;
  return ms < 3_600_000 ? `${Math.floor(ms / 60_000)} min` : `${Math.floor(ms / 3_600_000)} h`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
