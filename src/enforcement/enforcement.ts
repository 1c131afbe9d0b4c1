import { type Browser, isGuest } from '../drivers/chromium/links/link.ts';
import { Mask } from '../policy/mask.ts';
import { Policy } from '../policy/policy.ts';
import { type BlockedRequest, type Reach, RequestGuard } from '../policy/request-guard.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Profile } from '../sessions/profile.ts';
import type { OwnedTab, Session } from '../sessions/session.ts';

const MAX_CONCEALED = 100;
const MAX_BLOCKS_TOLD = 10;

/** One session's state in the policy: its typed passwords and its blocked requests. It is kept in memory alone. */
interface SessionPolicyState {
  concealed: Set<string>;
  mask: Mask;
  /** The causes for which requests were blocked since the last receipt. */
  blocks: Set<string>;
}

/** Applies one profile's policy to its running browser and its sessions. */
export class Enforcement {
  readonly policy: Policy;
  private readonly guards = new WeakMap<Browser, RequestGuard>();
  private readonly states = new WeakMap<Session, SessionPolicyState>();
  private readonly blockedNavigations = new WeakMap<OwnedTab, string>();

  constructor(private readonly profile: Profile) {
    this.policy = new Policy(profile.paths);
    profile.onBrowser = (browser) => this.guard(browser);
    profile.pasteRule = (...copy) => this.pasteOriginsOf(...copy);
  }

  /** Settles once the browser's requests are held to the policy as it is now. */
  guard(browser: Browser): Promise<void> {
    let guard = this.guards.get(browser);
    if (!guard) {
      guard = new RequestGuard(this.policy, reachOf(browser), {
        log: this.profile.log,
        isTab: (frameId) => this.profile.allRunning.some(({ pages }) => pages.ownerOf(frameId)),
        blocked: (request) => this.noteBlock(request),
      });
      this.guards.set(browser, guard);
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

  /** A fork's tabs load the same addresses with the same storage, and so may show what its parent has typed. */
  inherit(parent: Session, heir: Session): void {
    const { concealed, mask } = this.stateOf(parent);
    Object.assign(this.stateOf(heir), { concealed: new Set(concealed), mask });
  }

  typedMaskOf(session: Session): Mask | undefined {
    return this.states.get(session)?.mask;
  }

  /** Why requests of a session's tabs were blocked, since this was last asked. */
  takeBlocks(session: Session): string[] {
    const blocks = this.states.get(session)?.blocks;
    const causes = [...(blocks ?? [])];
    blocks?.clear();
    return causes;
  }

  /** Why a tab was kept from a page, since this was last asked. */
  takeBlockedNavigation(owned: OwnedTab): string | undefined {
    const cause = this.blockedNavigations.get(owned);
    this.blockedNavigations.delete(owned);
    return cause;
  }

  /** What the session has typed and had masked, such as a one-time code, stays on the origin where it was copied. */
  private pasteOriginsOf(session: Session, text: string, origin: string): string[] | undefined {
    const holdsTyped = (this.typedMaskOf(session)?.text(text) ?? text) !== text;
    return this.policy.secrets.originsFor(text, origin) ?? (holdsTyped ? [origin] : undefined);
  }

  private noteBlock({ frameId, isNavigation, cause }: BlockedRequest): void {
    const owned = this.profile.allRunning.map(({ pages }) => pages.ownerOfFrame(frameId)).find(Boolean);
    if (!owned) return;
    if (isNavigation) this.blockedNavigations.set(owned, cause);
    const { blocks } = this.stateOf(owned.session);
    if (blocks.size < MAX_BLOCKS_TOLD) blocks.add(cause);
  }

  private stateOf(session: Session): SessionPolicyState {
    let state = this.states.get(session);
    if (!state) {
      state = { concealed: new Set(), mask: new Mask([]), blocks: new Set() };
      this.states.set(session, state);
    }
    return state;
  }
}

function reachOf(browser: Browser): Reach {
  const { cdp, link, requests } = browser;
  return { cdp, tabsOnly: isGuest(browser) ? requests : undefined, takesExtensions: link === 'launched' };
}
