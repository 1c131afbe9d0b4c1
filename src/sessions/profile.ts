import { LaunchedLink } from '../browser/launched.ts';
import type { Browser, BrowserLink } from '../browser/link.ts';
import { forgetSites } from '../browser/user-data.ts';
import { errorCode } from '../platform/errors.ts';
import { removeTree } from '../platform/files.ts';
import { type Log, logTo } from '../platform/log.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { isTemporary } from '../platform/settings.ts';
import { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { LaunchWishes } from '../protocol/wire.ts';
import { Roster } from './roster.ts';
import type { Session } from './session.ts';
import { Tabs } from './tabs.ts';

const START_LIMIT_MS = 45_000;
const END_LIMIT_MS = 60_000;
const BROWSER_LOST = 'The browser crashed or was closed. A new one takes its place, with the profile’s saved logins.';

/** One browser with its logins, and the sessions that share it. */
export class Profile {
  readonly log: Log;
  readonly link: BrowserLink;
  readonly sessions: Roster;
  /** Set once `stop` is called. A stopped profile starts no browser, and its daemon exits. */
  stopping: Promise<void> | undefined;
  /** For the daemon, whose timers follow the settings. */
  onSettingsChange = (): void => {};
  /** For the policy, which must hold in a browser before any tab there is touched. */
  onBrowser = async (_browser: Browser): Promise<void> => {};
  private connected: Tabs | undefined;
  private connecting: Promise<Tabs | undefined> | undefined;

  /** `isDaemon` is false in a process that answers one command and exits. */
  constructor(
    readonly paths: ProfilePaths,
    readonly isDaemon: boolean,
  ) {
    this.log = logTo(paths.log);
    this.link = new LaunchedLink(paths, this.log);
    this.sessions = new Roster(paths, this.log);
  }

  /** The running browser's tabs, if one is connected. */
  get running(): Tabs | undefined {
    if (this.connected && !this.connected.browser.isAlive()) this.connected.browser.cdp.close();
    return this.connected;
  }

  /** Takes over the browser that an earlier daemon left, if there is one. */
  async resume(): Promise<void> {
    if (!this.connected && !this.stopping) await this.connect(async (op) => this.link.find(op));
  }

  /** The browser's tabs, after starting it if need be. `session` hears what there is to say about the start. */
  async tabs(op: Operation, wishes: LaunchWishes, session: Session): Promise<Tabs> {
    for (;;) {
      if (this.stopping) throw new Refusal('browser_unavailable', 'tabyard is stopping.');
      const { running } = this;
      if (running) return running;
      op.waitingFor('the browser to start');
      await op.race(this.connect(async (own) => (await this.link.find(own)) ?? this.start(own, wishes, session)));
    }
  }

  /** Ends a session once its calls are done. */
  end(session: Session): Promise<void> {
    return Operation.run({ timeoutMs: END_LIMIT_MS }, (op) =>
      session.queue.run(op, 'session end', async () => {
        for (const listener of session.onEnd) listener();
        session.onEnd.clear();
        removeTree(session.workFolder);
        await this.running?.clear(op, session);
        session.loseTabs();
        session.events.take();
        session.ended = true;
        session.isolated = false;
        session.rest();
      }),
    );
  }

  /** Closes the driven browser, and lets `open` put one for a person in its place. Calls that come meanwhile wait. */
  async handOver<T>(op: Operation, open: () => Promise<T>): Promise<T> {
    while (this.connecting) await op.race(this.connecting.catch(() => {}));
    for (const session of this.sessions.live) session.loseTabs('The browser was closed for a person to log in.');
    this.connected?.browser.cdp.close();
    const opened = this.link.stop(op).then(open);
    await this.connect(() => opened.then(() => undefined));
    return opened;
  }

  /** Returns when the browser's processes are gone. */
  stop(): Promise<void> {
    this.stopping ??= Operation.run({ timeoutMs: START_LIMIT_MS + END_LIMIT_MS }, async (op) => {
      for (const session of this.sessions.all) session.cancelCalls(new Refusal('cancelled', 'tabyard was stopped.'));
      await this.connecting?.catch(() => {});
      await this.link.stop(op);
      for (const session of this.sessions.live) session.loseTabs();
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

  private async start(op: Operation, wishes: LaunchWishes, starter: Session): Promise<Browser> {
    this.loseBrowser();
    const browser = await this.link.start(op, wishes);
    if (!browser.sandboxed) starter.notify('The browser runs without its sandbox, since this user is root.');
    return browser;
  }

  /** One attempt at a time, under a deadline of its own, since many calls may be waiting for it. */
  private connect(reach: (op: Operation) => Promise<Browser | undefined>): Promise<Tabs | undefined> {
    this.connecting ??= Operation.run({ timeoutMs: START_LIMIT_MS }, async (op) => {
      const browser = await reach(op);
      if (!browser) return void this.loseBrowser();
      browser.cdp.browser.onClose(() => this.disconnected(browser));
      this.connected = await this.onBrowser(browser)
        .then(() => Tabs.of(op, browser, this.paths, this.log, this.sessions.live))
        .catch((error) => {
          browser.cdp.close();
          throw error;
        });
      return this.connected;
    }).finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  /** A browser that has only dropped the connection still has its tabs, which are found as after a restart. */
  private disconnected(browser: Browser): void {
    this.connected = undefined;
    if (this.stopping || !browser.isAlive()) {
      this.loseBrowser();
      return;
    }
    const working = this.sessions.live.filter(({ tabs }) => tabs.size > 0);
    for (const session of working) session.rememberTabs();
    // Once the old connection has been wound up.
    if (working.length > 0) setImmediate(() => this.resume().catch((error) => this.logFault(error)));
  }

  private loseBrowser(): void {
    for (const session of this.sessions.live) session.loseTabs(this.stopping ? undefined : BROWSER_LOST);
  }
}
