import fs from 'node:fs/promises';
import path from 'node:path';
import type { Runtime } from '../commands/define.ts';
import { errorMessage } from '../platform/errors.ts';
import { writeOutput } from '../platform/write.ts';
import type { Reply } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { REPLACED_FOLDER, unusedPath } from '../sessions/files.ts';
import { sha256Of, WrittenFiles } from '../sessions/written-files.ts';
import { plain } from '../view/line.ts';

/** What a file held before a command could write it. */
interface Backup {
  copy: string;
  sha256: string;
  /** Whether it was tabyard's own output, unchanged. */
  isOurs: boolean;
  atime: Date;
  mtime: Date;
}

/**
 * The files that one command writes. A named file is copied before the command runs, and is put back if the command
 * fails. Afterwards the copy stays, and the receipt names it, unless it held only what tabyard had written itself.
 */
export class Outputs {
  private readonly backups = new Map<string, Backup | undefined>();
  private readonly scratch: string[] = [];
  private readonly written: WrittenFiles;

  constructor(private readonly runtime: Pick<Runtime, 'profile' | 'session'>) {
    this.written = new WrittenFiles(runtime.profile.paths);
  }

  /** Runs a handler that may write `files`. One that refuses has written only those that its outcome lists. */
  async around(files: string[], handler: () => Promise<Reply>): Promise<Reply> {
    let outcome: Reply | undefined;
    try {
      for (const file of files) await this.backUp(file);
      outcome = await handler();
      return outcome;
    } finally {
      for (const [file, backup] of this.backups) {
        const isWritten = outcome && (!outcome.refusal || outcome.files?.includes(file));
        await (isWritten ? this.commit(file, backup) : this.restore(file, backup));
      }
      for (const file of this.scratch) await this.record(file, 'scratch');
    }
  }

  /** Writes a file that no argument of the command names, under the same rules. */
  async write(file: string, write: () => Promise<void>): Promise<void> {
    await new Outputs(this.runtime).around([file], () => write().then(() => ({ text: '' })));
  }

  newScratchFile(name: string): string {
    const file = this.runtime.session.newFile(name);
    this.scratch.push(file);
    return file;
  }

  async save(file: string, content: string | Buffer, isPrivate: boolean): Promise<void> {
    await this.refresh(file);
    await writeOutput(file, content, { isPrivate });
  }

  /** Takes a new copy of a named file that somebody has changed while the command was at work. */
  private async refresh(file: string): Promise<void> {
    const stale = this.backups.get(file);
    if (!this.backups.has(file) || stale?.sha256 === (await sha256Of(file))) return;
    this.backups.delete(file);
    if (stale) await fs.rm(stale.copy);
    await this.backUp(file);
  }

  /** Notes a file as tabyard's own. If that fails, the file counts as the user's, which is the safe side. */
  async record(file: string, kind: 'scratch' | 'output'): Promise<void> {
    try {
      const sha256 = await sha256Of(file);
      if (sha256) this.written.add(file, sha256, kind);
    } catch (error) {
      this.runtime.profile.logFault(error);
    }
  }

  private async backUp(file: string): Promise<void> {
    try {
      const sha256 = await sha256Of(file);
      this.backups.set(file, sha256 === undefined ? undefined : await this.backupOf(file, sha256));
    } catch (error) {
      const message = `${file} was not written, since what it holds could not be kept: ${errorMessage(error)}.`;
      throw new Refusal('invalid_arguments', message, 'name another file');
    }
  }

  private async backupOf(file: string, sha256: string): Promise<Backup> {
    const isOurs = this.written.matches(file, sha256);
    const { atime, mtime } = await fs.stat(file);
    return { copy: await this.copyOf(file, isOurs), sha256, isOurs, atime, mtime };
  }

  private async copyOf(file: string, isTemporary: boolean): Promise<string> {
    const { workFolder, filesFolder } = this.runtime.session;
    const copy = unusedPath(path.join(isTemporary ? workFolder : filesFolder, REPLACED_FOLDER), path.basename(file));
    await fs.copyFile(file, copy, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
    return copy;
  }

  private async commit(file: string, backup: Backup | undefined): Promise<void> {
    if (!backup) return this.record(file, 'output');
    // The same content, written again, is still the user's.
    if (!backup.isOurs && backup.sha256 === (await sha256Of(file))) return fs.rm(backup.copy);
    if (backup.isOurs) await fs.rm(backup.copy);
    else this.runtime.session.notify(`what ${plain(path.basename(file))} held before is kept in ${plain(backup.copy)}`);
    await this.record(file, 'output');
  }

  private async restore(file: string, backup: Backup | undefined): Promise<void> {
    if (!backup) return;
    const { session } = this.runtime;
    const name = plain(path.basename(file));
    try {
      const sha256 = await sha256Of(file);
      if (sha256 !== backup.sha256) {
        // Half an output cannot be told from an edit that somebody made meanwhile, so that is kept too.
        const meanwhile = sha256 && (await this.copyOf(file, false));
        await fs.copyFile(backup.copy, file);
        await fs.utimes(file, backup.atime, backup.mtime);
        if (meanwhile) session.notify(`${name} is as it was, and what it held meanwhile is in ${plain(meanwhile)}`);
      }
      await fs.rm(backup.copy);
    } catch (error) {
      session.notify(`${name} could not be put back (${errorMessage(error)}), and is kept in ${plain(backup.copy)}`);
    }
  }
}
