import type { Enforcement } from '../enforcement/enforcement.ts';
import { colorFor } from '../platform/settings.ts';
import type { Color } from '../platform/settings-schema.ts';
import type { Approval } from '../protocol/dashboard.ts';
import type { Receipt } from '../protocol/receipt.ts';
import { powerOf } from '../protocol/safety.ts';
import type { Profile } from '../sessions/profile.ts';
import type { OwnedTab, Part, Session } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';
import { shortened } from '../view/line.ts';
import type { Dashboard } from './dashboard.ts';
import { Supervision } from './supervision.ts';

const MAX_APPROVALS = 50;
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

type Question = Pick<Approval, 'class' | 'site'>;

const keyOf = (question: Question): string => `${question.class} ${question.site}`;

/** What people can see of one profile's sessions, and have done to them. It lasts as long as the daemon. */
export class Oversight {
  private readonly supervision: Part<Supervision> = {
    create: (session) => new Supervision(session, (text) => this.around.enforcement.conceal(session, text)),
    fork: 'fresh',
    rename: 'keep',
    release: 'keep',
    restart: 'fresh',
    end: 'drop',
  };
  private readonly asked = new Map<string, Approval>();

  constructor(private readonly around: Surroundings) {}

  /** What calls have been refused for want of, and nobody has answered. */
  get approvals(): Approval[] {
    for (const [key, approval] of this.asked)
      if (this.around.enforcement.policy.grants.has(approval)) this.asked.delete(key);
    return [...this.asked.values()];
  }

  over(session: Session): Supervision {
    return session.parts.get(this.supervision);
  }

  record(command: string, ms: number, receipt: Receipt): void {
    const session = this.around.profile.sessions.findLive(receipt.session);
    if (session) this.over(session).timeline.addCall(command, ms, receipt);
    const ask = receipt.refusal?.ask;
    if (!ask) return;
    const [oldest = ''] = this.asked
      .set(keyOf(ask), { class: ask.class, site: ask.site, session: receipt.session })
      .keys();
    if (this.asked.size > MAX_APPROVALS) this.asked.delete(oldest);
  }

  /** Tells the session that asked. The grant itself is the `approve` command's business. */
  noteAnswer(question: Question, allow: boolean): void {
    const asker = this.asked.get(keyOf(question))?.session;
    this.asked.delete(keyOf(question));
    const session = asker === undefined ? undefined : this.around.profile.sessions.findLive(asker);
    const power = `${powerOf(question.class)} ${question.site}`;
    session?.notify(
      allow ? `A person has approved: you may ${power}.` : `A person has declined: you may not ${power}.`,
    );
    if (session) this.over(session).timeline.addDeed(`You ${allow ? 'approved' : 'declined'}: ${power}`);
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
