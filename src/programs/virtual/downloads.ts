import fs from 'node:fs';
import path from 'node:path';
import type { Download } from '../../driver/browser.ts';
import type { PageWatcher } from '../../sessions/pages.ts';
import type { Session } from '../../sessions/session.ts';

/** Tells Playwright of its session's downloads, which are saved as they are for commands. */
export class DownloadView implements PageWatcher {
  private readonly running = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly folder: string,
    private readonly emit: (method: string, params: object) => void,
  ) {}

  downloading({ id: guid, frameId, url, name }: Download, session: Session | undefined): void {
    if (session !== this.session) return;
    this.running.add(guid);
    this.emit('Browser.downloadWillBegin', { guid, frameId, url, suggestedFilename: name });
  }

  isRunning(guid: string): boolean {
    return this.running.has(guid);
  }

  downloaded(guid: string, file: string | undefined): void {
    if (!this.running.delete(guid)) return;
    const end = (state: string): void => this.emit('Browser.downloadProgress', { guid, state });
    if (file === undefined) end('canceled');
    else
      linkOrCopy(file, path.join(this.folder, guid)).then(
        () => end('completed'),
        () => end('canceled'),
      );
  }
}

async function linkOrCopy(file: string, copy: string): Promise<void> {
  await fs.promises.link(file, copy).catch(() => fs.promises.copyFile(file, copy));
}
