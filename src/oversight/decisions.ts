// The state machine of what stands between one session and the people who watch it. It is pure, and its state is stored.
import type { Stored } from '../platform/formats.ts';
import { powerOf } from '../protocol/safety.ts';
import { quoted } from '../view/line.ts';

export type Decisions = Stored<'decisions'>;
export type WatchedTab = Decisions['held'][number];
export type HelpRequest = Decisions['requests'][number];
export type Question = Decisions['asked'][number];

const MOST_KEPT = 50;

export type Change =
  // What a person does.
  | { type: 'pause'; isPaused: boolean }
  | { type: 'end' }
  | { type: 'take over'; tab: WatchedTab }
  /** `tabs` are a tab and its popups. */
  | { type: 'hand back'; tabs: [WatchedTab, ...WatchedTab[]]; note?: string }
  | { type: 'leave'; tab: WatchedTab }
  | { type: 'answer dialog'; tab: WatchedTab; kind: string; accept: boolean }
  | { type: 'answer'; question: Question; allow: boolean }
  /** It was approved outside the dashboard, or a decline was withdrawn. */
  | { type: 'forget'; question: Question }
  // What the agent does.
  | { type: 'ask for help'; request: HelpRequest }
  | { type: 'ask for approval'; question: Question }
  | { type: 'hear news'; count: number }
  | { type: 'hear of end' }
  | { type: 'go on' }
  // What happens.
  | { type: 'tab closed'; tab: WatchedTab }
  | { type: 'session ended' };

export const UNDECIDED: Decisions = {
  isPaused: false,
  isEnded: false,
  held: [],
  lapsed: [],
  requests: [],
  asked: [],
  declined: [],
  news: [],
};

export const isSameQuestion = (a: Question, b: Question): boolean => a.class === b.class && a.site === b.site;
const among = (tabs: WatchedTab[]) => (tab: WatchedTab) => tabs.some(({ key }) => key === tab.key);
const without = <Tab extends WatchedTab>(tabs: Tab[], gone: WatchedTab[]) => tabs.filter((tab) => !among(gone)(tab));
const unasked = (questions: Question[], gone: Question) => questions.filter((each) => !isSameQuestion(each, gone));

/** Whether nobody holds the agent back, and it has asked nobody for help. */
export function isFree({ isPaused, held, requests }: Decisions): boolean {
  return !isPaused && held.length === 0 && requests.length === 0;
}

/** The same object, where the change changes nothing. */
export function decide(state: Decisions, change: Change): Decisions {
  const { held, lapsed, requests, asked, declined, news } = state;
  const telling = (text: string, key?: string) => [...news, { text, key }].slice(-MOST_KEPT);
  switch (change.type) {
    case 'pause':
      if (change.isPaused === state.isPaused) return state;
      return { ...state, isPaused: change.isPaused };
    case 'end':
      return { ...state, isEnded: true, held: [], requests: [], ending: undefined };
    case 'take over':
      if (among(held)(change.tab)) return state;
      return { ...state, held: [...held, change.tab], lapsed: without(lapsed, [change.tab]) };
    case 'hand back': {
      const { tabs, note } = change;
      const [{ id, key }] = tabs;
      const wasAsked = requests.some(among(tabs));
      if (!wasAsked && !held.some(among(tabs)) && !note) return state;
      const sentences = [
        wasAsked ? `The person is done in tab ${id}.` : `A person took over tab ${id}, and has handed it back.`,
        note ? `They say: ${quoted(note)}` : [],
        state.isPaused ? 'The session is still paused.' : [],
      ];
      const rest = { held: without(held, tabs), lapsed: without(lapsed, tabs), requests: without(requests, tabs) };
      return { ...state, ...rest, ending: { how: 'done' }, news: telling(sentences.flat().join(' '), key) };
    }
    case 'leave': {
      const { tab } = change;
      if (!among(held)(tab)) return state;
      const text = `A person took over tab ${tab.id}, and left without saying that they were done.`;
      const rest = { held: without(held, [tab]), lapsed: [...lapsed, tab] };
      return { ...state, ...rest, ending: { how: 'left' }, news: telling(text, tab.key) };
    }
    case 'answer dialog': {
      const { tab, kind, accept } = change;
      const text = `A person has ${accept ? 'accepted' : 'dismissed'} the ${kind} dialog in tab ${tab.id}.`;
      return { ...state, news: telling(text, tab.key) };
    }
    case 'answer': {
      const { question, allow } = change;
      if (!asked.some((each) => isSameQuestion(each, question))) return state;
      const power = `${powerOf(question.class)} ${question.site}`;
      return {
        ...state,
        asked: unasked(asked, question),
        declined: allow ? declined : [...declined, question].slice(-MOST_KEPT),
        news: telling(
          allow ? `A person has approved: you may ${power}.` : `A person has declined: you may not ${power}.`,
        ),
      };
    }
    case 'forget':
      if (![...asked, ...declined].some((each) => isSameQuestion(each, change.question))) return state;
      return { ...state, asked: unasked(asked, change.question), declined: unasked(declined, change.question) };
    case 'ask for help': {
      const { request } = change;
      const others = requests.filter(({ key, message }) => key !== request.key || message !== request.message);
      return { ...state, requests: [...others, request].slice(-MOST_KEPT), ending: undefined };
    }
    case 'ask for approval':
      if ([...asked, ...declined].some((each) => isSameQuestion(each, change.question))) return state;
      return { ...state, asked: [...asked, change.question].slice(-MOST_KEPT) };
    case 'hear news':
      return change.count > 0 ? { ...state, news: news.slice(change.count) } : state;
    case 'hear of end':
      return { ...state, isEnded: false };
    case 'go on':
      return state.ending ? { ...state, ending: undefined } : state;
    case 'tab closed': {
      const { tab } = change;
      const rest = { held: without(held, [tab]), lapsed: without(lapsed, [tab]), requests: without(requests, [tab]) };
      return {
        ...state,
        ...rest,
        ending: among(requests)(tab) ? { how: 'tab closed', id: tab.id } : state.ending,
        news: among(held)(tab) ? telling(`A person had taken over tab ${tab.id}, which has closed.`) : news,
      };
    }
    // A pause and a decline hold for an agent that comes back under the name, and so does what it has not heard.
    case 'session ended':
      if (held.length + lapsed.length + requests.length + asked.length === 0 && !state.ending) return state;
      return { ...state, held: [], lapsed: [], requests: [], asked: [], ending: undefined };
  }
}

/** A person's act, as the timeline tells it. */
export function deedOf(change: Change): string | undefined {
  switch (change.type) {
    case 'pause':
      return change.isPaused ? 'You paused the session' : 'You resumed the session';
    case 'end':
      return 'You ended the session';
    case 'take over':
      return `You took over ${change.tab.id}`;
    case 'hand back':
      return `You handed back ${change.tabs[0].id}${change.note ? `: ${change.note}` : ''}`;
    case 'leave':
      return `${change.tab.id} went back to the agent, since its live view was closed`;
    case 'answer dialog':
      return `You ${change.accept ? 'accepted' : 'dismissed'} a dialog in ${change.tab.id}`;
    case 'answer':
      return `You ${change.allow ? 'approved' : 'declined'}: ${powerOf(change.question.class)} ${change.question.site}`;
    default:
      return undefined;
  }
}
