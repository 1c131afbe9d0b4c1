import type { Protocol } from 'devtools-protocol';
import type { Debuggee } from '../../../../protocol/bridge.ts';
import type { BridgeLine } from './line.ts';
import type { Send, Settle, Share, Shared } from './share.ts';
import { SharedFetch } from './shared-fetch.ts';

type TargetInfo = Protocol.Target.TargetInfo;
type Params = Record<string, unknown>;

/** Domains whose events go only to the shares that have enabled them. */
const ASKED_FOR = /^(Log|Network|Page|Runtime)\./;
/** On for the target while any share has them on. */
const SWITCHES = ['Page.setInterceptFileChooserDialog', 'Input.setInterceptDrags'];
const ADD_SCRIPT = 'Page.addScriptToEvaluateOnNewDocument';
const DONE = { result: {} };

/** What one share has set up, and what is undone when it leaves. */
interface Holding {
  /** Domains and switches. */
  on: Set<string>;
  bindings: Set<string>;
  scripts: Set<string>;
  /** Set while it wants the target's frames and workers. */
  follows?: Protocol.Target.SetAutoAttachRequest;
}

/** The one real session of a tab, frame or worker, made to serve many shares as if each had its own. */
export class SharedTarget implements Shared {
  private readonly holdings = new Map<Share, Holding>();
  private readonly children = new Map<string, SharedTarget>();
  /** The browser tells of each only once, and a later share must hear of them too. */
  private readonly contexts = new Map<number, unknown>();
  private readonly fetch: SharedFetch;
  /** For a target that the browser has paused: the shares that have yet to let it run. */
  private awaited: Set<Share> | undefined;
  private isFollowing = false;
  private isGone = false;

  constructor(
    private readonly line: BridgeLine,
    private readonly debuggee: Debuggee,
    readonly info: TargetInfo,
    private readonly onUnused: () => void,
  ) {
    this.fetch = new SharedFetch(this.send);
  }

  readonly send: Send = (method, params, settle) => {
    if (!this.isGone) this.line.send('command', [this.debuggee, method, params], settle);
  };

  /** Gives `parent` a share of this target. */
  shareWith(parent: Share, waits = false): Share {
    const share = parent.attach(this, this.info, waits && this.awaited !== undefined);
    this.holdings.set(share, { on: new Set(), bindings: new Set(), scripts: new Set() });
    if (waits) this.awaited?.add(share);
    return share;
  }

  /** This target, or the frame or worker within it, that has a real session of this id. */
  find(sessionId: string | undefined): SharedTarget | undefined {
    if (sessionId === this.debuggee.sessionId) return this;
    return [...this.children.values()].map((child) => child.find(sessionId)).find(Boolean);
  }

  command(share: Share, method: string, params: Params, answer: Settle): void {
    const holding = this.holdings.get(share) as Holding;
    const [domain = '', name] = method.split('.');
    if (domain === 'Fetch') this.fetch.command(share, method, params, answer);
    else if (method === 'Target.setAutoAttach') this.follow(share, holding, params as never, answer);
    else if (method === 'Runtime.runIfWaitingForDebugger') this.letRun(share, answer);
    else if (method === 'Runtime.enable') this.enableRuntime(share, holding, answer);
    else if (name === 'disable') this.turnOff(holding, domain, answer);
    else if (SWITCHES.includes(method) && !params.enabled) this.turnOff(holding, method, answer);
    else if (method === ADD_SCRIPT) this.addScript(share, holding, params, answer);
    else {
      if (name === 'enable' || SWITCHES.includes(method)) holding.on.add(name === 'enable' ? domain : method);
      if (method === 'Runtime.addBinding') holding.bindings.add(String(params.name));
      this.send(method, params, answer);
    }
  }

  event(method: string, params: Params): void {
    if (method.startsWith('Fetch.')) this.fetch.event(method, params);
    else if (method === 'Target.attachedToTarget') this.addChild(params as never);
    else if (method === 'Target.detachedFromTarget') this.dropChild(String(params.sessionId));
    else {
      this.noteContexts(method, params);
      const domain = ASKED_FOR.exec(method)?.[1];
      for (const [share, { on, bindings }] of this.holdings) {
        const isWanted =
          method === 'Runtime.bindingCalled' ? bindings.has(String(params.name)) : !domain || on.has(domain);
        if (isWanted) share.emit(method, params);
      }
    }
  }

  leave(share: Share): void {
    const holding = this.holdings.get(share);
    if (!holding) return;
    this.holdings.delete(share);
    this.fetch.leave(share);
    for (const identifier of holding.scripts) this.send('Page.removeScriptToEvaluateOnNewDocument', { identifier });
    for (const what of holding.on) this.turnOff(holding, what);
    if (this.awaited) this.letRun(share);
    if (this.holdings.size === 0 && !this.isGone) this.onUnused();
  }

  /** The real session has ended. */
  end(): void {
    this.isGone = true;
    for (const child of this.children.values()) child.end();
    for (const share of this.holdings.keys()) share.detach(this.info.targetId);
  }

  private isOn(what: string): boolean {
    return [...this.holdings.values()].some(({ on }) => on.has(what));
  }

  private turnOff(holding: Holding, what: string, answer?: Settle): void {
    holding.on.delete(what);
    if (this.isOn(what)) return void answer?.(DONE);
    if (what === 'Runtime') this.contexts.clear();
    if (SWITCHES.includes(what)) this.send(what, { enabled: false }, answer);
    else this.send(`${what}.disable`, {}, answer);
  }

  /** A later share hears of the worlds just before its answer, where the page itself would have told of them. */
  private enableRuntime(share: Share, { on }: Holding, answer: Settle): void {
    if (!this.isOn('Runtime')) on.add('Runtime');
    this.send('Runtime.enable', {}, (given) => {
      if (!on.has('Runtime'))
        for (const created of this.contexts.values()) share.emit('Runtime.executionContextCreated', created);
      on.add('Runtime');
      answer(given);
    });
  }

  private noteContexts(method: string, params: Params): void {
    if (method === 'Runtime.executionContextCreated') this.contexts.set((params.context as { id: number }).id, params);
    else if (method === 'Runtime.executionContextDestroyed') this.contexts.delete(Number(params.executionContextId));
    else if (method === 'Runtime.executionContextsCleared') this.contexts.clear();
  }

  private addScript(share: Share, { scripts }: Holding, params: Params, answer: Settle): void {
    this.send(ADD_SCRIPT, params, (given) => {
      const { identifier } = (given.result ?? {}) as { identifier?: string };
      if (identifier && share.isOpen) scripts.add(identifier);
      else if (identifier) this.send('Page.removeScriptToEvaluateOnNewDocument', { identifier });
      answer(given);
    });
  }

  private follow(share: Share, holding: Holding, wish: Protocol.Target.SetAutoAttachRequest, answer: Settle): void {
    const wasFollowing = holding.follows !== undefined;
    holding.follows = wish.autoAttach ? wish : undefined;
    if (!wish.autoAttach) for (const child of share.children) child.detach();
    else if (!wasFollowing) for (const child of this.children.values()) child.offerTo(share, wish);
    if (this.isFollowing || !wish.autoAttach) return void answer(DONE);
    this.isFollowing = true;
    this.send('Target.setAutoAttach', { autoAttach: true, flatten: true, waitForDebuggerOnStart: true }, answer);
  }

  private offerTo(parent: Share, { filter, waitForDebuggerOnStart }: Protocol.Target.SetAutoAttachRequest): void {
    const entry = filter?.find(({ type = this.info.type }) => type === this.info.type);
    if (!filter || (entry && !entry.exclude)) this.shareWith(parent, waitForDebuggerOnStart);
  }

  private addChild({ sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    // A service worker serves the person's tabs too, and would be kept awake. Frames stay, for a later share.
    const onUnused = () => targetInfo.type === 'service_worker' && this.send('Target.detachFromTarget', { sessionId });
    const child = new SharedTarget(this.line, { ...this.debuggee, sessionId }, targetInfo, onUnused);
    this.children.set(sessionId, child);
    if (waitingForDebugger) child.awaited = new Set();
    for (const [share, { follows }] of this.holdings) if (follows) child.offerTo(share, follows);
    if (child.awaited?.size === 0) child.letRun();
  }

  private dropChild(sessionId: string): void {
    this.children.get(sessionId)?.end();
    this.children.delete(sessionId);
  }

  private letRun(share?: Share, answer?: Settle): void {
    if (share) this.awaited?.delete(share);
    if (this.awaited?.size) return void answer?.(DONE);
    this.awaited = undefined;
    this.send('Runtime.runIfWaitingForDebugger', {}, answer);
  }
}
