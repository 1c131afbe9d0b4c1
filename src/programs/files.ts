import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { writeOutput } from '../platform/write.ts';
import type { Folders } from './process.ts';

/** Takes files across the edge of what a runner may touch. The caller has checked each path against the policy. */
export class FileExchange {
  private readonly placeholders = new Map<string, string>();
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
  async placeholderFor(file: string): Promise<string> {
    const placeholder = await this.place(file);
    if ((await fs.stat(file)).isDirectory()) await fs.mkdir(placeholder);
    else await fs.writeFile(placeholder, '');
    this.placeholders.set(placeholder, file);
    return placeholder;
  }

  behind(file: string): string {
    return this.placeholders.get(file) ?? file;
  }

  /** Where Playwright writes in place of `file`, so that a method which fails leaves the file alone. */
  async draftOf(file: string): Promise<string> {
    const draft = await this.place(file);
    this.drafts.add(draft);
    return draft;
  }

  async isWritten(draft: string): Promise<boolean> {
    return this.drafts.has(draft) && (await fs.lstat(draft).catch(() => undefined))?.isFile() === true;
  }

  async keep(draft: string, file: string, isPrivate: boolean): Promise<void> {
    this.drafts.delete(draft);
    await writeOutput(file, createReadStream(draft), { isPrivate });
    await fs.rm(draft);
  }

  /** Under the file's own name, from which Playwright tells its type. */
  private async place(file: string): Promise<string> {
    const folder = path.join(this.folders.scratch, 'exchange', String(++this.count));
    await fs.mkdir(folder, { recursive: true });
    return path.join(folder, path.basename(file));
  }
}
