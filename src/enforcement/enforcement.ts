import type { Browser } from '../driver/browser.ts';
import { need } from '../driver/capabilities.ts';
import { Mask } from '../policy/mask.ts';
import { Policy } from '../policy/policy.ts';
import { type BlockedRequest, RequestGuard } from '../policy/request-guard.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Profile } from '../sessions/profile.ts';
import type { OwnedTab, Part, Session } from '../sessions/session.ts';

const MAX_CONCEALED = 100;
const MAX_RELEASED_PAGES = 100;
const MAX_BLOCKS_TOLD = 10;

/** One session's state in the policy: its typed passwords and its blocked requests. It is kept in memory alone. */
interface SessionPolicyState {
  concealed: Set<string>;
  mask: Mask | undefined;
  /** The causes for which requests were blocked since the last receipt. */
  blocks: Set<string>;
}

/** Applies one profile's policy to its running browser and its sessions. */
export class Enforcement {
  readonly policy: Policy;
  private readonly guards = new Map<Browser, RequestGuard>();
  /** What had been concealed in a session when it gave a page back, by the page's id, for whoever claims that. */
  private readonly concealedInPages = new Map<string, string[]>();
  /** A copy of a tab, or the tab itself in other hands, may still show what was typed. So may the site, later. */
  private readonly state: Part<SessionPolicyState> = {
    create: () => ({ concealed: new Set(), mask: undefined, blocks: new Set() }),
    fork: (heir, { concealed, mask }) => Object.assign(heir, { concealed: new Set(concealed), mask }),
    rename: 'keep',
    release: ({ concealed }, { tab }) => this.leaveInPage(tab.page.id, [...concealed]),
    restart: 'fresh',
    end: 'keep',
  };

  constructor(private readonly profile: Profile) {
    this.policy = new Policy(profile.paths);
    profile.onBrowser = (browser) => this.guard(browser);
    profile.rules = {
      isOpen: (url) => this.isOpen(url),
      secretsOn: (origin) => this.policy.secrets.valuesOn(origin),
      masked: (session, text) => this.maskOf(session).text(text),
      pasteOrigins: (...copy) => this.pasteOriginsOf(...copy),
    };
  }

  /** Settles once the browser's requests are held to the policy as it is now. */
  guard(browser: Browser): Promise<void> {
    let guard = this.guards.get(browser);
    if (!guard) {
      guard = new RequestGuard(this.policy, need(browser.requestFilter, 'be held to a policy'), {
        log: this.profile.log,
        isTab: (frameId) => this.profile.allRunning.some(({ pages }) => pages.ownerOf(frameId)),
        blocked: (request) => this.noteBlock(request),
      });
      this.guards.set(browser, guard);
      browser.on('close', () => this.guards.delete(browser));
    }
    return guard.follow();
  }

  /** For after a change, which must hold before the next page request and not only before the next command. */
  async refresh(): Promise<void> {
    await Promise.all(this.profile.allRunning.map(({ browser }) => this.guard(browser)));
  }

  /** A typed password is masked for its session alone, or one agent could blank words out of another's pages. */
  conceal(session: Session, text: string): void {
    const state = this.stateOf(session);
    const [oldest = ''] = state.concealed.add(text.slice(0, LIMITS.secretLength));
    if (state.concealed.size > MAX_CONCEALED) state.concealed.delete(oldest);
    state.mask = new Mask(state.concealed);
  }

  typedMaskOf(session: Session): Mask | undefined {
    for (const { tab } of this.concealedInPages.size > 0 ? session.tabs.values() : []) {
      for (const text of this.concealedInPages.get(tab.page.id) ?? []) this.conceal(session, text);
      this.concealedInPages.delete(tab.page.id);
    }
    return this.stateOf(session).mask;
  }

  /** The stored secrets, and what the session has typed. */
  maskOf(session: Session): Mask {
    const { mask } = this.policy.secrets;
    const typed = this.typedMaskOf(session);
    return typed ? mask.and(typed) : mask;
  }

  /** Why requests of a session's tabs were blocked, since this was last asked. */
  takeBlocks(session: Session): string[] {
    const { blocks } = this.stateOf(session);
    const causes = [...blocks];
    blocks.clear();
    return causes;
  }

  /** Why a tab was kept from a page, since this was last asked. */
  takeBlockedNavigation(owned: OwnedTab): string | undefined {
    const cause = owned.blockedNavigation;
    owned.blockedNavigation = undefined;
    return cause;
  }

  private isOpen(url: string): boolean {
    return this.policy.readableRules !== undefined && this.policy.objectionTo(url) === undefined;
  }

  private leaveInPage(pageId: string, concealed: string[]): void {
    const all = [...(this.concealedInPages.get(pageId) ?? []), ...concealed].slice(-MAX_CONCEALED);
    if (all.length === 0) return;
    const [oldest = pageId] = this.concealedInPages.set(pageId, all).keys();
    if (this.concealedInPages.size > MAX_RELEASED_PAGES) this.concealedInPages.delete(oldest);
  }

  /** What the session has typed and had masked, such as a one-time code, stays on the origin where it was copied. */
  private pasteOriginsOf(session: Session, text: string, origin: string): string[] | undefined {
    const holdsTyped = (this.typedMaskOf(session)?.text(text) ?? text) !== text;
    return this.policy.secrets.originsFor(text, origin) ?? (holdsTyped ? [origin] : undefined);
  }

  private noteBlock({ frameId, isNavigation, cause }: BlockedRequest): void {
    const owned = this.profile.allRunning.map(({ pages }) => pages.ownerOfFrame(frameId)).find(Boolean);
    if (!owned) return;
    if (isNavigation) owned.blockedNavigation = cause;
    const { blocks } = this.stateOf(owned.session);
    if (blocks.size < MAX_BLOCKS_TOLD) blocks.add(cause);
  }

  private stateOf(session: Session): SessionPolicyState {
    return session.parts.get(this.state);
  }
}
