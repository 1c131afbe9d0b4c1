import fs from 'node:fs/promises';
import path from 'node:path';
import type { Folders } from './process.ts';

/** Takes files across the edge of what a runner may touch. The caller has checked each path against the policy. */
export class FileExchange {
  private readonly standIns = new Map<string, string>();
  private readonly drafts = new Set<string>();
  private count = 0;

  constructor(private readonly folders: Folders) {}

  isOwn(file: string): boolean {
    return file.startsWith(this.folders.files + path.sep);
  }

  async copyIn(file: string): Promise<string> {
    const copy = await this.place(file);
    await fs.copyFile(file, copy);
    return copy;
  }

  /** Playwright looks at a file to upload, but it is the browser that reads it, and perhaps long afterwards. */
  async standInFor(file: string): Promise<string> {
    const standIn = await this.place(file);
    if ((await fs.stat(file)).isDirectory()) await fs.mkdir(standIn);
    else await fs.writeFile(standIn, '');
    this.standIns.set(standIn, file);
    return standIn;
  }

  behind(file: string): string {
    return this.standIns.get(file) ?? file;
  }

  async draftOf(file: string): Promise<string> {
    if (this.isOwn(file)) return file;
    const draft = await this.place(file);
    this.drafts.add(draft);
    return draft;
  }

  /** False if nothing was written. */
  async keep(draft: string, file: string): Promise<boolean> {
    if (!(await fs.lstat(draft).catch(() => undefined))?.isFile()) return false;
    if (!this.drafts.delete(draft)) return draft === file;
    await fs.copyFile(draft, file);
    await fs.rm(draft);
    return true;
  }

  /** Under the file's own name, from which Playwright tells its type. */
  private async place(file: string): Promise<string> {
    const folder = path.join(this.folders.scratch, 'exchange', String(++this.count));
    await fs.mkdir(folder, { recursive: true });
    return path.join(folder, path.basename(file));
  }
}
