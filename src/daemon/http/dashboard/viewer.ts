import type { WebSocket } from 'ws';
import type { Oversight } from '../../../oversight/oversight.ts';
import type { Supervision } from '../../../oversight/supervision.ts';
import type { Takeover } from '../../../oversight/takeover.ts';
import type { Services } from '../../../pipeline/call.ts';
import { ACCESS_ENDED, type DaemonMessage, type Overview, type PersonMessage } from '../../../protocol/dashboard.ts';
import { Refusal } from '../../../protocol/refusal.ts';
import type { OwnedTab, Session } from '../../../sessions/session.ts';
import type { Run } from '../commands-route.ts';
import type { Access } from './access-tokens.ts';
import { LivePicture } from './live-picture.ts';
import { parseMessage } from './messages.ts';
import { findTab, narrowed } from './overview.ts';

/** How long a tab stays taken over once no page holds it: time enough for a reload, or for a tunnel to come back. */
const ABANDON_MS = 120_000;
const MAX_BUFFERED_BYTES = 8 * 2 ** 20;

type Message<Type> = Extract<PersonMessage, { type: Type }>;

/** One open dashboard page: what it is shown, and what its token lets it do. */
export class Viewer {
  visible = false;
  private readonly oversight: Oversight;
  private readonly held = new Map<OwnedTab, Takeover>();
  private picture: LivePicture | undefined;
  private followed: { session: string; lastId: number } | undefined;
  private lastOverview = '';

  constructor(
    private readonly socket: WebSocket,
    private readonly access: Access,
    private readonly services: Services,
    private readonly run: Run,
    private readonly onChange: () => void,
  ) {
    this.oversight = services.oversight;
    const expiry =
      access.scope === 'tab' ? setTimeout(() => this.close(ACCESS_ENDED), access.expires - Date.now()) : undefined;
    socket.on('error', () => socket.terminate());
    socket.on('message', (data) => void this.receive(String(data)));
    socket.on('close', () => {
      clearTimeout(expiry);
      this.leave();
    });
  }

  close(code: number): void {
    this.socket.close(code);
    this.picture?.stop();
  }

  update(whole: Overview): void {
    if (this.socket.bufferedAmount > MAX_BUFFERED_BYTES || (!this.visible && this.lastOverview)) return;
    const overview = this.access.scope === 'tab' ? narrowed(whole, this.access.targetId) : whole;
    const text = JSON.stringify(overview);
    if (text !== this.lastOverview) void this.send({ type: 'overview', overview });
    this.lastOverview = text;
    this.updateTimeline();
  }

  private updateTimeline(): void {
    const { followed } = this;
    const session = followed && this.services.profile.sessions.findLive(followed.session);
    const moments = session && this.oversight.over(session).timeline.since(followed.lastId);
    const last = moments?.at(-1);
    if (!followed || !moments || !last) return;
    followed.lastId = last.id;
    void this.send({ type: 'timeline', session: followed.session, moments });
  }

  private async receive(text: string): Promise<void> {
    // A client that ignores our closing can go on sending.
    if (this.socket.readyState !== this.socket.OPEN) return;
    try {
      const message = parseMessage(text);
      await this.obey(message);
      if (message.type !== 'gesture') this.onChange();
    } catch (error) {
      if (this.socket.bufferedAmount > MAX_BUFFERED_BYTES) return this.socket.terminate();
      void this.send({ type: 'refused', message: Refusal.from(error).message });
    }
  }

  private async obey(message: PersonMessage): Promise<void> {
    switch (message.type) {
      case 'watch':
        return this.watch(message);
      case 'take over': {
        const owned = this.tab(message.tab);
        return this.hold(owned, this.over(owned).takeOver(owned));
      }
      case 'gesture': {
        const owned = this.tab(message.tab);
        const takeover = this.over(owned).takeovers.get(owned);
        if (takeover) return takeover.send(message.gesture);
        // The pointer moves on while the news of a hand-back is on its way.
        if (message.gesture.kind === 'mouse' && message.gesture.action === 'move') return;
        throw new Refusal('denied', 'Take over the tab first.');
      }
      case 'hand back': {
        const owned = this.tab(message.tab);
        this.held.delete(owned);
        return this.over(owned).handBack(owned, message.note);
      }
      case 'pause':
        return this.oversight.over(this.session(message.session)).setPaused(message.paused);
      case 'end':
        return this.end(this.session(message.session));
      case 'answer':
        return this.answer(message);
    }
  }

  private watch({ visible, session, tab: key }: Message<'watch'>): void {
    if (session !== undefined) this.assertWholeProfile();
    this.visible = visible;
    if (session !== this.followed?.session) this.followed = session === undefined ? undefined : { session, lastId: 0 };
    const owned = key === undefined ? undefined : this.tabIfOpen(key);
    const takeover = owned && this.over(owned).takeovers.get(owned);
    if (takeover) this.hold(owned, takeover);
    const tab = visible ? owned?.tab : undefined;
    if (tab === this.picture?.tab) return;
    this.picture?.stop();
    this.picture = tab && new LivePicture(tab, (frame) => this.send({ type: 'picture', tab: tab.page.id, ...frame }));
  }

  private async answer({ allow, class: safety, site }: Message<'answer'>): Promise<void> {
    this.assertWholeProfile();
    const question = this.oversight.approvals.find((asked) => asked.class === safety && asked.site === site);
    if (!question) throw new Refusal('not_found', 'That has been answered already.');
    if (allow) await this.approve({ class: safety, site });
    this.oversight.noteAnswer(question, allow);
  }

  /** Not by `session end`, which a policy can deny. */
  private async end(session: Session): Promise<void> {
    session.cancelCalls(new Refusal('cancelled', 'A person ended the session.'));
    await this.services.profile.end(session, { mayReturn: true });
  }

  private async approve(args: Record<string, unknown>): Promise<void> {
    const { refusal } = await this.run({ command: 'approve', args, session: 'dashboard' }, {});
    if (refusal) throw new Refusal(refusal.code, refusal.message);
  }

  private hold(owned: OwnedTab, takeover: Takeover): void {
    takeover.holders.add(this);
    this.held.set(owned, takeover);
  }

  private leave(): void {
    this.picture?.stop();
    for (const [owned, takeover] of this.held) {
      const supervision = this.over(owned);
      // It counts as a holder until then, so that the last one to leave starts the full time.
      const giveUp = (): void => {
        takeover.holders.delete(this);
        if (takeover.holders.size === 0 && supervision.takeovers.get(owned) === takeover)
          void supervision.abandon(owned);
      };
      setTimeout(giveUp, ABANDON_MS).unref();
    }
  }

  private over({ session }: OwnedTab): Supervision {
    return this.oversight.over(session);
  }

  private tab(key: string): OwnedTab {
    const owned = this.tabIfOpen(key);
    if (!owned) throw new Refusal('tab_gone', 'The tab has closed.');
    return owned;
  }

  private tabIfOpen(key: string): OwnedTab | undefined {
    if (this.access.scope === 'tab' && key !== this.access.targetId) this.assertWholeProfile();
    return findTab(this.services.profile, key);
  }

  private session(name: string): Session {
    this.assertWholeProfile();
    const session = this.services.profile.sessions.findLive(name);
    if (!session) throw new Refusal('not_found', 'The session has ended.');
    return session;
  }

  private assertWholeProfile(): void {
    if (this.access.scope === 'tab') throw new Refusal('denied', 'This link opens one tab and nothing else.');
  }

  private send(message: DaemonMessage): Promise<void> {
    return new Promise((sent) => this.socket.send(JSON.stringify(message), () => sent()));
  }
}
