import fs from 'node:fs';
import path from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { errorCode } from '../platform/errors.ts';
import { makePrivateFolder } from '../platform/files.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Event } from '../protocol/receipt.ts';
import { safeFileName, unusedPath } from './files.ts';
import type { Pages } from './pages.ts';
import type { Session } from './session.ts';

/** No session's folder can have this name. */
const UNOWNED_FOLDER = '_unowned';

interface Download {
  /** Undefined for one that a person started in a tab of their own. */
  session: Session | undefined;
  running: Extract<Event, { type: 'download' }>;
  settle(): void;
}

/** Brings each download into the folder of the session whose tab started it. */
export class Downloads {
  private readonly running = new Map<string, Download>();

  constructor(
    private readonly pages: Pages,
    private readonly paths: ProfilePaths,
  ) {
    pages.root.on('Browser.downloadWillBegin', (event) =>
      this.begin(event, pages.ownerOfFrame(event.frameId)?.session),
    );
    pages.root.on('Browser.downloadProgress', ({ guid, state }) => {
      if (state !== 'inProgress') void this.end(guid, state === 'completed');
    });
  }

  /** The browser names each file by an id of its own, so no page has a say in where it is written. */
  async route(op: Operation, browserContextId?: string): Promise<void> {
    if (this.pages.browser.link !== 'launched') return;
    const downloadPath = this.paths.incoming;
    makePrivateFolder(downloadPath);
    const behavior = { behavior: 'allowAndName', downloadPath, eventsEnabled: true, browserContextId } as const;
    await this.pages.root.send(op, 'Browser.setDownloadBehavior', behavior);
  }

  /** Returns the file in which the download is expected when it ends. */
  begin(event: Protocol.Browser.DownloadWillBeginEvent, session: Session | undefined): string {
    const { guid, suggestedFilename } = event;
    const running = { type: 'download', state: 'running', name: safeFileName(suggestedFilename) } as const;
    const ended = new Promise<void>((settle) => this.running.set(guid, { session, running, settle }));
    session?.report(running);
    // The action may have been in another tab, which opened this one for the download.
    for (const { tab } of session?.tabs.values() ?? []) tab.holdSettling(ended);
    for (const watcher of this.pages.watchers) watcher.downloading?.(event, session);
    makePrivateFolder(this.paths.incoming);
    return path.join(this.paths.incoming, guid);
  }

  async end(guid: string, completed: boolean): Promise<void> {
    const download = this.running.get(guid);
    if (!download) return;
    this.running.delete(guid);
    const { session, running, settle } = download;
    const saved = completed ? await this.save(guid, download).catch(() => undefined) : undefined;
    session?.events.withdraw(running);
    session?.report(saved ?? { type: 'download', state: 'failed', name: running.name });
    for (const watcher of this.pages.watchers) watcher.downloaded?.(guid, saved?.path);
    settle();
  }

  private async save(
    guid: string,
    { session, running: { name } }: Download,
  ): Promise<Extract<Event, { state: 'saved' }>> {
    const source = path.join(this.paths.incoming, guid);
    const file = session?.newFile(name) ?? unusedPath(path.join(this.paths.files, UNOWNED_FOLDER), name);
    await fs.promises.rename(source, file).catch(async (error) => {
      if (errorCode(error) !== 'EXDEV') throw error;
      await fs.promises.copyFile(source, file);
      await fs.promises.rm(source);
    });
    return { type: 'download', state: 'saved', name, path: file, bytes: fs.statSync(file).size };
  }
}
