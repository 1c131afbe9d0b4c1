import { unescape as unescaped } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import type { Runtime } from '../commands/define.ts';
import type { Tab } from '../engine/tab.ts';
import { addressFrom } from '../parsers/address.ts';
import { FileAccess, type FileUse } from '../policy/file-access.ts';
import type { Mask } from '../policy/mask.ts';
import { currentCode } from '../policy/one-time-code.ts';
import { LIMITS, tooLarge } from '../protocol/limits.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Outcome } from '../protocol/receipt.ts';
import { isRefusal, Refusal } from '../protocol/refusal.ts';
import type { SafetyClass } from '../protocol/safety.ts';
import { filesFolderOf } from '../sessions/files.ts';
import type { OwnedTab } from '../sessions/session.ts';
import type { Step } from './parse.ts';

const NO_SITE = 'about:blank';
/** A page can take its tab to these by itself, and they show nothing that the page could not. */
const PAGE_MADE = /^(about|blob|data|chrome-error):|^$/;

/** The policy, as it bears on one call. Every front end's commands pass through here, and so do nested ones. */
export class Clearance {
  private storedMask: Mask | undefined;
  private access: FileAccess | undefined;

  constructor(
    private readonly op: Operation,
    private readonly runtime: Runtime & { subject: OwnedTab | undefined },
  ) {}

  get files(): FileAccess {
    const { profile, session, enforcement, cwd } = this.runtime;
    const { rules } = enforcement.policy;
    const sessionFolder = filesFolderOf(profile.paths, rules.settings, session.name);
    this.access ??= new FileAccess(rules, { home: profile.paths.home, sessionFolder, cwd });
    return this.access;
  }

  /** Undefined where there is nothing to mask, as in most calls. */
  get mask(): Mask | undefined {
    const { enforcement, session } = this.runtime;
    const typed = enforcement.typedMaskOf(session);
    const mask = typed ? (this.storedMask?.and(typed) ?? typed) : this.storedMask;
    return mask?.isEmpty ? undefined : mask;
  }

  /** Refuses a command that its class, or its use of files, does not allow. `isFirst`: nothing has been done yet. */
  async admit(step: Step, isFirst: boolean): Promise<void> {
    const { safety, paths, input } = step.command;
    if (safety === 'manage') return;
    // Read now, since a store that cannot be read must stop the call and not its receipt.
    this.storedMask = this.runtime.enforcement.policy.secrets.mask;
    if (safety === 'program' && Buffer.byteLength(String(step.args[input ?? 'code'] ?? '')) > LIMITS.programBytes) {
      throw tooLarge('The program', LIMITS.programBytes, 'keep its data in a file or in state');
    }
    await this.permit(safety, step, isFirst);
    if (Object.keys(paths).some((name) => step.args[name] !== undefined)) await this.permit('files', step, isFirst);
    // Before the journal has the call, so that it can come again under its id once a person has approved a file.
    this.withPaths(step, isFirst);
  }

  async permit(safety: SafetyClass, step: Step, repeatable: boolean): Promise<void> {
    const { policy } = this.runtime.enforcement;
    try {
      if (policy.asksFor(safety)) policy.assertApproved({ class: safety, site: await this.siteOf(step), repeatable });
    } catch (error) {
      // The file may have been edited, and a call that ends here would never bring the browser up to date.
      await this.op.race(this.runtime.enforcement.refresh());
      throw error;
    }
  }

  /** The arguments with their paths made absolute, and known to be allowed and usable. */
  withPaths({ command, args }: Step, repeatable = false): Step['args'] {
    const resolved = { ...args };
    for (const [name, use] of Object.entries(command.paths)) {
      const given = args[name] as string | string[] | undefined;
      const allow = (file: string): string => this.allowFile(file, use ?? 'read', repeatable);
      if (given !== undefined) resolved[name] = Array.isArray(given) ? given.map(allow) : allow(given);
    }
    return resolved;
  }

  allowFile(file: string, use: FileUse, repeatable = false): string {
    const { policy } = this.runtime.enforcement;
    return this.files.allow(file, use, (site) => policy.assertApproved({ class: 'hidden', site, repeatable }));
  }

  allowUrl(url: string): void {
    this.concealLogin(url);
    this.runtime.enforcement.policy.assertOpenable(url);
    if (/^file:/i.test(url)) this.files.confine(localPathOf(url));
  }

  /** A tab can be where none may go: it was there before the rule, or a person took it there. */
  allowTab(tab: Tab): void {
    const refusal = this.objectionTo(tab);
    if (refusal) throw refusal;
  }

  /** The outcome of a changing command, unless the policy stopped it or it would show a closed page. */
  review(outcome: Outcome, { navigates, hadTab }: { navigates: boolean; hadTab: boolean }): Outcome {
    // A click that leads nowhere was still made, and a notice tells why. An address that does not open is refused.
    const cause = (navigates || outcome.refusal?.code === 'navigation_failed') && this.takeBlockedNavigation();
    if (cause)
      return {
        text: '',
        refusal: { code: 'denied', message: `The tab was led to an address that is closed: ${cause}.` },
      };
    // History and service workers bring pages back without a request.
    const tab = hadTab ? this.runtime.subject?.tab : undefined;
    const closed = tab && this.objectionTo(tab)?.details();
    return closed ? { text: '', refusal: { ...closed, message: `The command ran. ${closed.message}` } } : outcome;
  }

  takeBlockedNavigation(): string | undefined {
    const { subject, enforcement } = this.runtime;
    return subject && enforcement.takeBlockedNavigation(subject);
  }

  async secret(name: string, origin: string): Promise<string> {
    const { enforcement, session } = this.runtime;
    const { kind, value } = enforcement.policy.secrets.forOrigin(name, origin);
    const typed = kind === 'totp' ? await currentCode(this.op, value) : value;
    // It stays in the page after it has been replaced in the store, or removed.
    enforcement.conceal(session, typed);
    return typed;
  }

  /** A page that was opened with a login in its address keeps it there, and hands it on to its relative links. */
  private concealLogin(url: string): void {
    const { username, password } = URL.canParse(url) ? new URL(url) : { username: '', password: '' };
    if (!password) return;
    const asTyped = /\/\/([^/?#]*)@/.exec(url)?.[1];
    for (const login of new Set([`${username}:${password}`, asTyped, unescaped(`${username}:${password}`)]))
      if (login) this.runtime.enforcement.conceal(this.runtime.session, login);
  }

  private objectionTo({ id, info: { url } }: Tab): Refusal | undefined {
    try {
      if (!PAGE_MADE.test(url)) this.allowUrl(url);
      return undefined;
    } catch (error) {
      if (!isRefusal(error, 'denied')) throw error;
      return new Refusal(
        'denied',
        `Tab ${id} shows a page that is closed to agents. ${error.message}`,
        'open URL, or tab close',
      );
    }
  }

  /** The origin that a command is about: where it goes, what it claims, or else where its tab is. */
  private async siteOf({ command, args }: Step): Promise<string> {
    if (typeof args.url === 'string' && command.positionals?.[0] === 'url') return siteAt(addressFrom(args.url));
    const claimable = command.safety === 'claim' ? await (await this.runtime.tabs()).listUnowned(this.op) : [];
    const url = claimable.find(({ id }) => id === args.id)?.url ?? this.runtime.subject?.tab.info.url ?? '';
    return siteAt(url);
  }
}

function siteAt(url: string): string {
  const origin = URL.canParse(url) ? new URL(url).origin : '';
  return origin.startsWith('http') ? origin : NO_SITE;
}

function localPathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw new Refusal('denied', 'A file: address must name a file on this machine.');
  }
}
