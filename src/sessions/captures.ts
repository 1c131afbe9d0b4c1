import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../drivers/chromium/cdp/session.ts';
import type { TabRequests } from '../drivers/chromium/cdp/tab-requests.ts';
import { PRIVATE_FILE } from '../platform/files.ts';
import { HOOK_RELEASE_EVENT } from '../protocol/hooks.ts';
import { Operation } from '../protocol/operation.ts';
import { quoted, shortened } from '../view/line.ts';
import type { Downloads } from './downloads.ts';
import type { Page, Pages, PageWatcher } from './pages.ts';
import type { Popups } from './popups.ts';
import { hasContent, isForSaving, isRedirect, lengthOf, nameOf } from './responses.ts';
import type { OwnedTab } from './session.ts';
import { wholenessOf } from './wholeness.ts';

const CAPTURE_LIMIT_MS = 60 * 60_000;
const MAX_CAPTURED_BYTES = 4 * 2 ** 30;
const CHUNK_BYTES = 2 ** 20;
const MAX_REMEMBERED = 100;
const WORLD = 'tabyard-downloads';
const BINDING = 'tellOfDownload';

/** How long the script waits for the daemon to take a download, before it gives it to the browser after all. */
const TAKE_LIMIT_MS = 3000;

/**
 * Runs in a world of its own in every frame. What the page has made itself passes no network, so its download is
 * called off and the bytes are offered to the daemon. The page's content policy can forbid reading them.
 */
const SCRIPT = `{
  const tell = self.${BINDING};
  const offers = new Map();
  let stepsAside = false;
  const save = (href, download) => {
    const former = stepsAside;
    stepsAside = true;
    Object.assign(document.createElement('a'), { href, download }).click();
    stepsAside = former;
  };
  self.decide = (key, takes) => {
    const { blob, name, url } = offers.get(key) ?? {};
    if (!offers.delete(key)) return;
    if (!takes) return void blob.then((bytes) => save(URL.createObjectURL(bytes), name), () => save(url, name));
    blob.catch(() => save(url, name));
    return blob;
  };
  self.navigation?.addEventListener('navigate', (event) => {
    const { downloadRequest: name, destination: { url } } = event;
    if (name === null || stepsAside) return;
    if (/^https?:/.test(url)) return tell(JSON.stringify({ name, url: url.split('#')[0] }));
    event.preventDefault();
    const key = Math.random();
    offers.set(key, { blob: fetch(url).then((response) => response.blob()), name, url });
    setTimeout(() => decide(key, false), ${TAKE_LIMIT_MS});
    tell(JSON.stringify({ name, key }));
  });
  self.addEventListener('${HOOK_RELEASE_EVENT}', () => (stepsAside = true));
}`;

/** A click on a link that asks for a download. */
interface Wish {
  name: string;
  url?: string;
  /** Under which the script offers the bytes, where there is no request. */
  key?: number;
}

/**
 * Takes the downloads of sessions' tabs over the connection, before the browser would save them. So its download
 * settings and folder stay untouched, and it may be on another machine.
 */
export class Captures implements PageWatcher {
  /** Each tab's wishes whose responses have yet to come. */
  private readonly wishes = new WeakMap<OwnedTab, Wish[]>();
  /** The navigations that were captured, until whoever began them has been answered. */
  private readonly captured = new Set<string>();

  constructor(
    private readonly pages: Pages,
    private readonly downloads: Downloads,
    private readonly popups: Popups,
    requests: TabRequests,
  ) {
    requests.onResponse = (cdp, paused, targetId) => this.judge(cdp, paused, pages.ownerOf(targetId));
    pages.browser.cdp.observers.push((_, method) => (method === 'Page.navigate' ? this.markDownload : undefined));
  }

  prepare({ cdp, targetId }: Page): void {
    this.install(cdp, targetId);
  }

  /** The browser takes a captured navigation for one that was aborted. */
  private readonly markDownload = (result: unknown): void => {
    const navigation = result as Protocol.Page.NavigateResponse | undefined;
    if (navigation?.loaderId && this.captured.delete(navigation.loaderId)) navigation.isDownload = true;
  };

  private install(cdp: CdpSession, targetId: string): void {
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
      const owned = this.pages.ownerOf(targetId);
      if (name !== BINDING || !owned) return;
      const wish: Wish = JSON.parse(payload);
      if (wish.key === undefined)
        this.wishes.set(owned, [...(this.wishes.get(owned) ?? []), wish].slice(-MAX_REMEMBERED));
      else this.takeOffered(cdp, executionContextId, owned, wish);
    });
    cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const frame = cdp.connection.session(sessionId);
      if (frame && targetInfo.type === 'iframe') this.install(frame, targetId);
    });
    // Deprecated for the `Browser` event, which an extension's debugger is never sent.
    cdp.on('Page.downloadWillBegin', ({ suggestedFilename }) => {
      const name = quoted(shortened(suggestedFilename, 100));
      this.pages.ownerOf(targetId)?.session.notify(`The browser itself saves ${name}, in its own download folder.`);
    });
    cdp.post('Runtime.addBinding', { name: BINDING, executionContextName: WORLD });
    cdp.post('Page.addScriptToEvaluateOnNewDocument', { source: SCRIPT, worldName: WORLD, runImmediately: true });
  }

  private judge(cdp: CdpSession, paused: Protocol.Fetch.RequestPausedEvent, owned: OwnedTab | undefined): void {
    const { requestId, frameId, request, networkId } = paused;
    // A request that is made for a download, unlike a navigation, is unknown to the Network domain.
    const wish = owned && networkId === undefined ? this.takeWish(owned, paused) : undefined;
    const isWanted = hasContent(paused) && (wish !== undefined || isForSaving(paused));
    if (!owned || !isWanted || !isAgents(owned)) {
      cdp.post('Fetch.continueRequest', { requestId });
      return;
    }
    const suggestedFilename = nameOf(paused, wish?.name);
    const open = async (op: Operation) => (await cdp.send(op, 'Fetch.takeResponseBodyAsStream', { requestId })).stream;
    void this.capture(cdp, owned, { frameId, url: request.url, suggestedFilename }, lengthOf(paused), open).then(() => {
      const [oldest = ''] = this.captured.add(networkId ?? '');
      if (this.captured.size > MAX_REMEMBERED) this.captured.delete(oldest);
      cdp.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      // As the browser does with a tab that was opened for nothing but a download.
      if (this.popups.isEmpty(owned)) this.pages.discard(owned.tab);
    });
  }

  /** After a redirect, the address no longer tells which one it is, and the oldest is taken. */
  private takeWish(owned: OwnedTab, paused: Protocol.Fetch.RequestPausedEvent): Wish | undefined {
    const wishes = this.wishes.get(owned) ?? [];
    if (isRedirect(paused)) return undefined;
    return wishes.splice(
      Math.max(
        0,
        wishes.findIndex(({ url }) => url === paused.request.url),
      ),
      1,
    )[0];
  }

  private takeOffered(cdp: CdpSession, contextId: number, owned: OwnedTab, { name, key }: Wish): void {
    const request = { expression: `decide(${Number(key)}, ${isAgents(owned)})`, contextId, awaitPromise: true };
    if (!isAgents(owned)) return void cdp.post('Runtime.evaluate', request);
    const download = { frameId: owned.tab.targetId, url: owned.tab.info.url, suggestedFilename: name || 'download' };
    let objectId: string | undefined;
    // The bytes are all there already, so no length can be missed.
    void this.capture(cdp, owned, download, 0, async (op) => {
      const { result, exceptionDetails } = await cdp.send(op, 'Runtime.evaluate', request);
      objectId = result.objectId;
      if (exceptionDetails || !objectId) throw new Error('The page forbids reading it.');
      return `blob:${(await cdp.send(op, 'IO.resolveBlob', { objectId })).uuid}`;
    }).then(() => objectId && cdp.post('Runtime.releaseObject', { objectId }));
  }

  private async capture(
    cdp: CdpSession,
    owned: OwnedTab,
    download: Omit<Protocol.Browser.DownloadWillBeginEvent, 'guid'>,
    length: number | undefined,
    open: (op: Operation) => Promise<string>,
  ): Promise<void> {
    const guid = randomUUID();
    const file = this.downloads.begin({ ...download, guid }, owned.session);
    const copy = Operation.run({ timeoutMs: CAPTURE_LIMIT_MS }, async (op) =>
      copyStream(op, cdp, await open(op), file),
    );
    const wholeness = await copy.then(() => wholenessOf(file, length)).catch(() => 'cut');
    if (wholeness === 'cut') await fs.rm(file, { force: true });
    if (wholeness === 'unknown') {
      const name = quoted(shortened(download.suggestedFilename, 100));
      owned.session.notify(
        `${name} came with no length, so this browser cannot tell if it was cut off: check its end.`,
      );
    }
    await this.downloads.end(guid, wholeness !== 'cut');
  }
}

/** Between an agent's calls, what happens in a borrowed tab is the person's doing. */
function isAgents({ claimed, session }: OwnedTab): boolean {
  return !claimed || session.queue.busy;
}

async function copyStream(op: Operation, cdp: CdpSession, handle: string, file: string): Promise<void> {
  async function* chunks(): AsyncGenerator<Buffer> {
    for (let bytes = 0; bytes <= MAX_CAPTURED_BYTES; ) {
      const { data, base64Encoded, eof } = await cdp.send(op, 'IO.read', { handle, size: CHUNK_BYTES });
      const chunk = Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
      bytes += chunk.length;
      yield chunk;
      if (eof) return;
    }
    throw new RangeError('The download has no end.');
  }
  await fs.writeFile(file, chunks(), { mode: PRIVATE_FILE }).finally(() => cdp.post('IO.close', { handle }));
}
