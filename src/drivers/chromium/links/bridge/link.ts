import fs from 'node:fs';
import type { Browser, Traits } from '../../../../driver/browser.ts';
import type { BrowserLink } from '../../../../driver/link.ts';
import { dial } from '../../../../platform/channel.ts';
import type { Log } from '../../../../platform/log.ts';
import { BridgePaths } from '../../../../platform/paths.ts';
import { BRIDGE_VERSION, type BridgeHello } from '../../../../protocol/bridge.ts';
import type { Operation } from '../../../../protocol/operation.ts';
import { Refusal } from '../../../../protocol/refusal.ts';
import type { Companion } from '../../browser/companion.ts';
import { visitBrowser } from '../visit.ts';
import { BridgeLine } from './line.ts';
import { BridgeTransport } from './transport.ts';

const POLL_MS = 100;
/** A browser wakes the extension every 30 s at the least. */
const WAKE_LIMIT_MS = 35_000;
/** The host may not have noticed yet that the daemon before this one has gone. */
const TURN_LIMIT_MS = 2000;

interface Greeted {
  line: BridgeLine;
  hello: BridgeHello;
}

/** The person's running browser, through tabyard's extension there. It needs no debugging port. */
export class ExtensionLink implements BrowserLink {
  readonly traits: Traits = { isGuest: true, isPersonal: true };
  readonly wait = {
    limitMs: 2 * WAKE_LIMIT_MS,
    reason: 'tabyard’s extension to connect. The person’s browser must be running, with Connect chosen in its popup',
  };
  private readonly paths: BridgePaths;

  constructor(
    home: string,
    private readonly log: Log,
  ) {
    this.paths = new BridgePaths(home);
  }

  async find(op: Operation): Promise<Browser | undefined> {
    const greeted = await this.greeted(op, TURN_LIMIT_MS).catch(() => undefined);
    return greeted && this.visit(op, greeted);
  }

  async start(op: Operation): Promise<Browser> {
    if (!fs.existsSync(this.paths.launcher)) {
      throw new Refusal(
        'browser_unavailable',
        'tabyard’s extension is not installed.',
        'ask the person to run: tabyard extension install',
      );
    }
    const greeted = await this.greeted(op, WAKE_LIMIT_MS);
    if (greeted) return this.visit(op, greeted);
    const next = 'ask the person to start their browser, and to choose Connect in the extension’s popup';
    throw new Refusal('browser_unavailable', 'tabyard’s extension has not connected.', next);
  }

  private greeted(op: Operation, limitMs: number): Promise<Greeted | undefined> {
    const giveUpTurnAt = performance.now() + TURN_LIMIT_MS;
    return op.attempt(limitMs, async (wait) => {
      for (; ; await wait.pause(POLL_MS)) {
        const socket = await dial(this.paths.socket);
        if (!socket) continue;
        const line = new BridgeLine(socket);
        const hello = await wait.race(line.greeting).catch(() => undefined);
        if (hello?.type === 'hello') return { line, hello };
        socket.destroy();
        if (hello?.type === 'taken' && performance.now() > giveUpTurnAt) {
          throw new Refusal(
            'browser_unavailable',
            'Another profile is using the extension.',
            'use that profile, or stop it',
          );
        }
      }
    });
  }

  private visit(op: Operation, { line, hello }: Greeted): Promise<Browser> {
    if (hello.bridge !== BRIDGE_VERSION) {
      line.socket.destroy();
      const cause = `The extension speaks version ${Number(hello.bridge)} of its protocol, and this tabyard ${BRIDGE_VERSION}.`;
      const next =
        'ask the person to run tabyard extension install, and to reload the extension at chrome://extensions';
      throw new Refusal('browser_unavailable', cause, next);
    }
    const transport = new BridgeTransport(line, hello.userAgent);
    return visitBrowser(op, transport, {
      link: 'extension',
      traits: this.traits,
      log: this.log,
      companion: companionOver(line),
    });
  }
}

function companionOver(line: BridgeLine): Companion {
  const companion: Companion = {
    ready: async () => true,
    own: (targetId, look) => line.send('own', [targetId, look]),
    disown: (targetId) => line.send('disown', [targetId]),
    async call(op, method, ...args) {
      if (method !== 'isSeen' && method !== 'restoreSight') return undefined;
      return op.race(
        line.ask<'isSeen' | 'restoreSight'>(method, ...(args as [string])).catch(() => undefined),
      ) as never;
    },
  };
  line.listen((message) => {
    if (message.type === 'handedOver') companion.onHandedOver?.(message.targetId, message.session);
    else if (message.type === 'takenBack') companion.onTakenBack?.(message.targetId);
    else if (message.type === 'wantsSessions') line.send('showSessions', [companion.sessionNames?.() ?? []]);
  });
  return companion;
}
