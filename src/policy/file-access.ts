import fs from 'node:fs';
import path from 'node:path';
import { errorCode, errorMessage } from '../platform/errors.ts';
import { LIMITS, tooLarge } from '../protocol/limits.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Rules } from './rules.ts';

export type FileUse = 'read' | 'write';

const MAX_LINKS = 40;

interface Places {
  /** All of tabyard's state. */
  home: string;
  /** The one part of it that the session may use. */
  sessionFolder: string;
  cwd: string;
}

/** Which files one call may upload and write. Paths are compared by where they really lead. */
export class FileAccess {
  readonly folders: string[];
  private readonly home: string;
  private readonly sessionFolder: string;
  private readonly cwd: string;
  private readonly isUnrestricted: boolean;
  private readonly uploaded = new Map<string, number>();
  private uploadedBytes = 0;

  constructor(rules: Rules, { home, sessionFolder, cwd }: Places) {
    this.cwd = cwd;
    this.home = realPathOf(home);
    this.sessionFolder = realPathOf(sessionFolder);
    this.isUnrestricted = rules.mode === 'unrestricted';
    // Desktop hosts start their servers in the root folder, which then says nothing of where the work is.
    const working = path.dirname(cwd) === cwd ? [] : [cwd];
    this.folders = [...working, sessionFolder, ...rules.settings['policy.allowedFolders']].map(realPathOf);
  }

  /** The absolute path, once it is known to be allowed and usable. */
  allow(given: string, use: FileUse): string {
    const file = path.resolve(this.cwd, given);
    try {
      const real = this.confine(file);
      if (use === 'read') this.count(real, new Set());
      else prepareWriting(real);
      return file;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const cause = errorCode(error) === 'ENOENT' ? 'there is no such file' : errorMessage(error);
      throw new Refusal('invalid_arguments', `${file} cannot be ${use === 'read' ? 'read' : 'written'}: ${cause}.`);
    }
  }

  /** Where `file` really is, if that is a place for this call. */
  confine(file: string): string {
    const real = realPathOf(file);
    const shown = real === file ? file : `${file}, which leads to ${real},`;
    if (isWithin(this.home, real) && !isWithin(this.sessionFolder, real)) {
      throw new Refusal('denied', `${shown} is part of tabyard’s own state, which no setting opens.`);
    }
    if (this.isUnrestricted || this.folders.some((folder) => isWithin(folder, real))) return real;
    const message = `${shown} is outside the working folder, the session’s folder and policy.allowedFolders.`;
    throw new Refusal('denied', message, `use a path in ${this.folders[0]}`);
  }

  /** A folder is uploaded with all that is in it, and all that its links lead to. */
  private count(real: string, visited: Set<string>): void {
    if (visited.has(real)) return;
    visited.add(real);
    const found = fs.statSync(real);
    if (!found.isFile() && !found.isDirectory()) throw new Error('it is neither a file nor a folder');
    fs.accessSync(real, fs.constants.R_OK);
    this.uploadedBytes += found.size - (this.uploaded.get(real) ?? 0);
    this.uploaded.set(real, found.size);
    if (this.uploadedBytes > LIMITS.uploadBytes) throw tooLarge('The upload', LIMITS.uploadBytes);
    if (this.uploaded.size > LIMITS.uploadFiles) {
      throw new Refusal('too_large', `One call may upload ${LIMITS.uploadFiles} files.`);
    }
    if (!found.isDirectory()) return;
    for (const name of fs.readdirSync(real)) this.count(this.confine(path.join(real, name)), visited);
  }
}

function prepareWriting(file: string): void {
  const found = fs.statSync(file, { throwIfNoEntry: false });
  if (found && !found.isFile()) throw new Error(found.isDirectory() ? 'it is a folder' : 'it is no ordinary file');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.accessSync(found ? file : path.dirname(file), fs.constants.W_OK);
}

function isWithin(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep, 1)[0] !== '..' && !path.isAbsolute(relative);
}

/** Also for a file that does not exist yet, and through a link to one: writing would follow it. */
function realPathOf(file: string): string {
  const missing: string[] = [];
  for (let links = 0, known = file; links < MAX_LINKS; ) {
    if (fs.existsSync(known)) return path.join(fs.realpathSync.native(known), ...missing);
    const parent = path.dirname(known);
    if (parent === known) return path.join(known, ...missing);
    const target = linkTarget(known);
    if (target === undefined) {
      missing.unshift(path.basename(known));
      known = parent;
    } else {
      // Not `path.resolve`, which would take ".." by its spelling where the system takes it after links.
      known = path.isAbsolute(target) ? target : `${parent}${path.sep}${target}`;
      links++;
    }
  }
  throw new Refusal('invalid_arguments', `${file} leads through too many symbolic links.`);
}

function linkTarget(file: string): string | undefined {
  try {
    return fs.readlinkSync(file);
  } catch {
    return undefined;
  }
}
