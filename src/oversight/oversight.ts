import type { Enforcement } from '../enforcement/enforcement.ts';
import { colorFor } from '../platform/settings.ts';
import type { Color } from '../platform/settings-schema.ts';
import type { Approval } from '../protocol/dashboard.ts';
import type { Receipt } from '../protocol/receipt.ts';
import type { Profile } from '../sessions/profile.ts';
import type { OwnedTab, Part, Session } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';
import { shortened } from '../view/line.ts';
import type { Dashboard } from './dashboard.ts';
import { type Change, isSameQuestion } from './decisions.ts';
import { Supervision } from './supervision.ts';

const LABEL_LENGTH = 24;

/** The colours of the browser's tab groups, each dark enough to carry white text. */
const SHADES: Record<Color, string> = {
  blue: '#2563eb',
  red: '#dc2626',
  yellow: '#a16207',
  green: '#15803d',
  pink: '#db2777',
  purple: '#7c3aed',
  cyan: '#0e7490',
  orange: '#c2410c',
  grey: '#52525b',
};

export const shadeOf = ({ name }: Session): string => SHADES[colorFor(name)];

interface Surroundings {
  profile: Profile;
  enforcement: Enforcement;
  endpoint: { dashboard: Dashboard };
}

/** What people can see of one profile's sessions, and have done to them. */
export class Oversight {
  /** It stores its state itself, since a pause and an end must outlast the session's work folder. */
  private readonly supervision: Part<Supervision> = {
    create: (session) =>
      new Supervision(session, {
        typed: () => this.around.enforcement.typedIn(session),
        isAttended: (key) => this.around.endpoint.dashboard.attends(key),
        changed: () => this.around.endpoint.dashboard.redraw(),
      }),
    fork: 'fresh',
    rename: 'keep',
    release: 'keep',
    restart: 'fresh',
    end: 'keep',
  };

  constructor(private readonly around: Surroundings) {
    around.profile.onTab = (owned) => this.over(owned.session).follow(owned);
    around.profile.onSessionEnd = (session) => this.over(session).sessionEnded();
  }

  over(session: Session): Supervision {
    return session.parts.get(this.supervision);
  }

  /** The questions that wait for an answer, or have been declined, each with the sessions that put it. */
  questions(kind: 'asked' | 'declined'): Approval[] {
    const all: Approval[] = [];
    for (const session of this.around.profile.sessions.live) {
      for (const question of this.over(session).state[kind]) {
        const known = all.find((each) => isSameQuestion(each, question));
        if (known) known.sessions.push(session.name);
        else all.push({ ...question, sessions: [session.name] });
      }
    }
    return all;
  }

  record(command: string, ms: number, receipt: Receipt): void {
    const { sessions } = this.around.profile;
    const ask = receipt.refusal?.ask;
    const session = ask ? sessions.named(receipt.session) : sessions.findLive(receipt.session);
    if (!session) return;
    this.over(session).timeline.addCall(command, ms, receipt);
    if (!ask || receipt.replayed) return;
    session.touch();
    this.over(session).apply({ type: 'ask for approval', question: { class: ask.class, site: ask.site } });
  }

  applyToAll(change: Change): void {
    for (const session of this.around.profile.sessions.live) this.over(session).apply(change);
  }

  /** For after `approve`, which answers questions without the dashboard. */
  noteGrants(): void {
    for (const question of [...this.questions('asked'), ...this.questions('declined')])
      if (this.around.enforcement.policy.grants.has(question)) this.applyToAll({ type: 'forget', question });
  }

  /** Makes a tab ready to be watched, the first time that it is worked in. */
  attend(owned: OwnedTab, tabs: Tabs): void {
    const { session, tab } = owned;
    if (tab.mouse.cursor.owner) return;
    const { facts, windows } = tabs.browser;
    tab.mouse.cursor.owner = {
      get color() {
        return shadeOf(session);
      },
      get label() {
        return shortened(session.name, LABEL_LENGTH);
      },
      isSeen: windows && !facts.headless ? (op) => windows.isSeen(op, tab.page) : undefined,
    };
    if (!facts.headless) this.around.endpoint.dashboard.openAsFirstTab(tabs);
  }
}
