import path from 'node:path';
import type { BrowserEvents } from '../../../driver/browser.ts';
import type { Emitter } from '../../../driver/emitter.ts';
import { makePrivateFolder } from '../../../platform/files.ts';
import type { Operation } from '../../../protocol/operation.ts';
import type { CdpSession } from '../cdp/session.ts';

/** Has a browser of our own save its downloads in our folder. */
export class FolderDownloads {
  constructor(
    private readonly root: CdpSession,
    browser: Emitter<BrowserEvents>,
    private readonly folder: string,
  ) {
    root.on('Browser.downloadWillBegin', ({ guid: id, frameId, url, suggestedFilename: name }) =>
      browser.emit('downloadStarted', { id, frameId, url, name }),
    );
    root.on('Browser.downloadProgress', ({ guid, state }) => {
      if (state !== 'inProgress')
        browser.emit('downloadEnded', guid, state === 'completed' ? { file: path.join(folder, guid) } : {});
    });
  }

  /** The browser names each file by an id of its own, so no page has a say in where it is written. */
  async route(op: Operation, browserContextId?: string): Promise<void> {
    makePrivateFolder(this.folder);
    const behavior = { behavior: 'allowAndName', downloadPath: this.folder, eventsEnabled: true } as const;
    await this.root.send(op, 'Browser.setDownloadBehavior', { ...behavior, browserContextId });
  }
}
