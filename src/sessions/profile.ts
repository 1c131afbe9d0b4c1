import path from 'node:path';
import {
  type Attachment,
  attachmentText,
  consentExpired,
  hasExpired,
  identityOf,
  isConsent,
  readAttachment,
  writeAttachment,
} from '../browser/attachment.ts';
import { ExtensionLink } from '../browser/bridge/link.ts';
import { EndpointLink } from '../browser/endpoint.ts';
import { GridLink } from '../browser/grid.ts';
import { LaunchedLink } from '../browser/launched.ts';
import type { Browser, BrowserFacts, BrowserLink } from '../browser/link.ts';
import { SwitchLink } from '../browser/switch.ts';
import { forgetSites } from '../browser/user-data.ts';
import { errorCode } from '../platform/errors.ts';
import { removeTree } from '../platform/files.ts';
import { type Log, logTo } from '../platform/log.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { isTemporary } from '../platform/settings.ts';
import { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { LaunchWishes, Remote } from '../protocol/wire.ts';
import { Connector } from './connector.ts';
import { digesterAt } from './digest.ts';
import { Roster } from './roster.ts';
import type { Session } from './session.ts';
import type { Tabs } from './tabs.ts';

const END_LIMIT_MS = 60_000;
const STOP_LIMIT_MS = 105_000;
/** How long `stop` waits for a slot that a grid has been asked for, to give it back. */
const QUEUE_GRACE_MS = 10_000;
const SHARED = Symbol('all sessions');

/** Whom a connection serves. */
type Key = Session | typeof SHARED;

/** One browser with its logins, or one for each session on a grid, and the sessions that work there. */
export class Profile {
  readonly log: Log;
  readonly sessions: Roster;
  readonly digestOf: (call: unknown) => string;
  /** Undefined while tabyard launches the browser itself. */
  attachment: Attachment | undefined;
  /** Set once `stop` is called. A stopped profile starts no browser, and its daemon exits. */
  stopping: Promise<void> | undefined;
  /** For the daemon, whose timers follow the settings. */
  onSettingsChange = (): void => {};
  /** For the policy, which must hold in a browser before any tab there is touched. */
  onBrowser = async (_browser: Browser): Promise<void> => {};
  private readonly connectors = new Map<Key, Connector>();
  private moving: Promise<void> | undefined;
  private readonly leaving = new Set<Promise<void>>();

  /** `isDaemon` is false in a process that answers one command and exits. */
  constructor(
    readonly paths: ProfilePaths,
    readonly isDaemon: boolean,
  ) {
    this.log = logTo(paths.log);
    this.sessions = new Roster(paths, this.log);
    this.digestOf = digesterAt(paths.journalKey);
    this.attachment = readAttachment(paths);
  }

  /** The tabs of the browser that all sessions share, if one is connected. A grid has none. */
  get running(): Tabs | undefined {
    return this.connectors.get(SHARED)?.running;
  }

  get allRunning(): Tabs[] {
    return [...this.connectors.values()].flatMap(({ running }) => running ?? []);
  }

  /** The tabs of the browser that a session works in, if it is connected. */
  runningFor(session: Session): Tabs | undefined {
    return this.connectors.get(this.keyOf(session))?.running;
  }

  /** The browser that all sessions share, if it is known to run. */
  async describe(op: Operation): Promise<BrowserFacts | undefined> {
    if (this.moving) await op.race(this.moving);
    if (this.attachment?.kind === 'grid') return undefined;
    const { link, running } = this.connector(SHARED);
    if (link.describe || !running) return link.describe?.(op);
    const { pid, product, headless } = running.browser;
    return { link: link.kind, pid, product, headless };
  }

  /** Takes over the browsers that an earlier daemon left. */
  async resume(): Promise<void> {
    if (this.stopping || hasExpired(this.attachment)) return;
    const working = this.sessions.live.filter(({ remembered }) => remembered.length > 0);
    const keys: Key[] = this.attachment ? working.map((session) => this.keyOf(session)) : [SHARED];
    await Promise.all([...new Set(keys)].map((key) => this.connector(key).resume()));
  }

  /** The tabs of the session's browser, after starting it if need be. */
  async tabs(op: Operation, wishes: LaunchWishes, session: Session): Promise<Tabs> {
    for (;;) {
      if (this.moving) await op.race(this.moving);
      if (this.stopping) throw new Refusal('browser_unavailable', 'tabyard is stopping.');
      const former = this.attachment;
      if (wishes.remote) this.honour(wishes.remote);
      const { attachment } = this;
      if (attachment && hasExpired(attachment)) throw consentExpired(this.paths, attachment);
      const connector = this.connector(this.keyOf(session));
      const { running } = connector;
      running?.noteSelection();
      if (running) return running;
      await connector.reach(op, wishes, session).catch((error) => {
        // An address that has never worked, such as a mistyped one, is not held on to.
        if (this.attachment === attachment && attachment !== former && !this.isInUse) this.attach(former);
        throw error;
      });
    }
  }

  /** Ends a session once its calls are done. */
  end(session: Session): Promise<void> {
    return Operation.run({ timeoutMs: END_LIMIT_MS }, (op) =>
      session.queue.run(op, 'session end', async () => {
        for (const listener of session.onEnd) listener();
        session.onEnd.clear();
        removeTree(session.workFolder);
        await (this.attachment?.kind === 'grid' ? this.freeSlot(op, session) : this.running?.clear(op, session));
        session.loseTabs();
        session.events.take();
        session.ended = true;
        session.isolated = false;
        session.rest();
      }),
    );
  }

  /** Gives a session's browser back to the grid. With a `cause`, the session is told what it has lost. */
  async freeSlot(op: Operation, session: Session, cause?: string): Promise<void> {
    const connector = this.connector(session);
    const { isQueueing } = connector;
    this.connectors.delete(session);
    const left = Operation.run({ timeoutMs: END_LIMIT_MS + connector.link.wait.limitMs }, (own) =>
      connector.close(own, cause),
    )
      .catch((error) => this.logFault(error))
      .finally(() => this.leaving.delete(left));
    this.leaving.add(left);
    if (!isQueueing) await op.race(left);
  }

  /** Closes the launched browser, and lets `open` put one for a person in its place. Calls that come meanwhile wait. */
  handOver<T>(op: Operation, open: () => Promise<T>): Promise<T> {
    if (!this.attachment)
      return this.connector(SHARED).handOver(op, 'The browser was closed for a person to log in.', open);
    throw new Refusal('unsupported', `This profile works in ${attachmentText(this.attachment)}.`, 'log in there');
  }

  /** Leaves the present browser, and has sessions work in another from now on. They are told the `cause`. */
  async moveTo(op: Operation, next: Attachment | undefined, cause: string): Promise<void> {
    const isSame = identityOf(next) === identityOf(this.attachment) && !hasExpired(next);
    const leaving = isSame ? undefined : this.leave(op, cause);
    this.moving = leaving?.catch(() => {});
    // At once, so that a revoked grant is gone even if the browser is slow to be left.
    this.attach(next);
    await leaving;
  }

  /** Returns when the processes that tabyard started are gone, and any other browser is as it was. */
  stop(): Promise<void> {
    this.stopping ??= Operation.run({ timeoutMs: STOP_LIMIT_MS }, async (op) => {
      for (const session of this.sessions.all) session.cancelCalls(new Refusal('cancelled', 'tabyard was stopped.'));
      await this.leave(op);
      if (this.attachment && !isConsent(this.attachment)) this.attach(undefined);
      if (isTemporary(this.paths)) forgetSites(this.paths);
    });
    return this.stopping;
  }

  /** Logs where a fault of ours arose. Its message is left out, since that may quote a page. */
  logFault(error: unknown): void {
    const frames = error instanceof Error ? (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line)) : [];
    this.log(
      [`fault: ${error instanceof Error ? error.name : typeof error} ${errorCode(error) ?? ''}`, ...frames].join('\n'),
    );
  }

  /** For a process that is about to exit. */
  rest(): void {
    for (const session of this.sessions.live) session.rest();
  }

  private get isInUse(): boolean {
    return [...this.connectors.values()].some(({ isInUse }) => isInUse);
  }

  private async leave(op: Operation, cause?: string): Promise<void> {
    if (this.attachment?.kind === 'grid') {
      await Promise.all(this.sessions.live.map((session) => this.freeSlot(op, session, cause)));
      await op.attempt(QUEUE_GRACE_MS, (wait) => wait.race(Promise.all(this.leaving)));
      return;
    }
    const connector = this.connector(SHARED);
    await connector.close(op, cause).finally(() => {
      if (this.connectors.get(SHARED) === connector) this.connectors.delete(SHARED);
    });
  }

  /** A named endpoint holds until `stop`, and gives way to another only while nobody works in it. */
  private honour(wished: Remote): void {
    const { attachment, isInUse } = this;
    if (identityOf(wished) === identityOf(attachment)) {
      // Its headers may be new.
      if (!isInUse && JSON.stringify(wished) !== JSON.stringify(attachment)) this.attach(wished);
      return;
    }
    if (!isInUse && !isConsent(attachment)) return void this.attach(wished);
    throw new Refusal(
      'browser_unavailable',
      `Profile ${this.paths.name} works in ${attachmentText(attachment)}, and a profile has one browser.`,
      `add --profile NAME, or ${isConsent(attachment) ? 'have the person run detach' : 'stop this one first'}`,
    );
  }

  private attach(next: Attachment | undefined): void {
    const isRenewal = isConsent(next) && identityOf(next) === identityOf(this.attachment);
    if (!isRenewal) this.connectors.clear();
    this.attachment = next;
    writeAttachment(this.paths, next);
    this.onSettingsChange();
  }

  private keyOf(session: Session): Key {
    return this.attachment?.kind === 'grid' ? session : SHARED;
  }

  private connector(key: Key): Connector {
    const known = this.connectors.get(key);
    if (known) return known;
    // A connector that is being closed may outlast its turn, and must then leave the sessions alone.
    const sessions = () => {
      if ((this.connectors.get(key) ?? made) !== made) return [];
      return key === SHARED ? this.sessions.live : [key];
    };
    const made: Connector = new Connector(this.linkFor(key), this, sessions);
    this.connectors.set(key, made);
    return made;
  }

  private linkFor(key: Key): BrowserLink {
    const { attachment, paths, log } = this;
    switch (attachment?.kind) {
      case undefined:
        return new LaunchedLink(paths, log);
      case 'cdp':
        return new EndpointLink(attachment, log);
      case 'grid':
        return new GridLink(attachment.url, () => path.join((key as Session).folder, 'slot.json'), paths, log);
      case 'switch':
        return new SwitchLink(attachment.folder ?? '', log);
      case 'extension':
        return new ExtensionLink(paths.home, log);
    }
  }
}
