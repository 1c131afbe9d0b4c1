import path from 'node:path';
import { z } from 'zod';
import { personalDataFolders } from '../../drivers/chromium/launch/personal-data.ts';
import { findSwitch, SWITCH_PAGE } from '../../drivers/chromium/links/switch.ts';
import { changeSettings, readSettings } from '../../platform/settings.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Outcome } from '../../render/outcome.ts';
import { type Attachment, attachmentText, type Consent, identityOf, isConsent } from '../../sessions/attachment.ts';
import { keptRefusal } from '../../sessions/kept-tabs.ts';
import { type Call, type CommandSet, defineCommand } from '../define.ts';
import { alone, managing } from '../policy/common.ts';

const HOUR_MS = 3_600_000;
const common = { ...managing, topic: 'Profiles', readOnly: false };

const attach = defineCommand({
  ...common,
  name: 'attach',
  summary: 'Have all of a profile’s sessions work in another browser, such as your own for some hours',
  details: [
    `The switch is at ${SWITCH_PAGE}; for the extension, see extension install. Running it again renews the grant.`,
    'An endpoint or a grid holds until detach or stop.',
  ].join(' '),
  examples: ['attach switch', 'attach extension --hours 2 --profile mine', 'attach remote --cdp 9222'],
  args: z.object({
    by: z
      .enum(['switch', 'extension', 'remote'])
      .describe('Chrome’s own switch (144 and later), tabyard’s extension, or what --cdp or --grid names'),
    hours: z.number().positive().max(720).default(8).describe('How long the grant lasts'),
    userDataDir: z
      .string()
      .optional()
      .describe('For the switch: the browser’s user data folder, if it is no usual one'),
  }),
  positionals: ['by'],
  result: z.object({ by: z.enum(['switch', 'extension', 'remote']), until: z.string().optional() }),
  async run(call, { by: kind, hours, userDataDir }) {
    const { profile } = call.runtime;
    const { attachment, paths } = profile;
    if (kind !== 'switch' && userDataDir !== undefined) {
      throw new Refusal('invalid_arguments', '--user-data-dir is for the switch.', 'extension install --user-data-dir');
    }
    if (kind === 'remote') return attachRemote(call);
    const consent: Consent = {
      kind,
      folder: kind === 'switch' ? await switchedFolder(call, userDataDir) : undefined,
      expiresAt: Math.round(Date.now() + hours * HOUR_MS),
      setPolicy: (isConsent(attachment) && attachment.setPolicy) || !readSettings(paths)['policy.personal'],
    };
    await assertMovable(call, consent);
    await alone(call, () => changeSettings(paths, { 'policy.personal': true }));
    await profile.moveTo(call.op, consent, 'The profile now works in the person’s own browser.');
    const until = new Date(consent.expiresAt).toISOString();
    const lines = [
      `agents of profile ${paths.name} may work in your browser, with its logins, until ${until} or detach`,
      ...(consent.folder ? [`The browser on ${consent.folder} will ask you to allow the connection.`] : []),
    ];
    return { text: lines.join('\n'), value: { by: kind, until } };
  },
});

const detach = defineCommand({
  ...common,
  name: 'detach',
  summary: 'Revoke what attach granted, and leave your browser as it was',
  details: 'Agents’ tabs close, and claimed ones are given back. The profile then launches its own browser again.',
  examples: ['detach'],
  args: z.object({}),
  async run(call) {
    const { profile } = call.runtime;
    const { attachment, paths } = profile;
    if (!attachment) {
      const next = profile.sessions.live.some(({ remote }) => remote) ? 'session end, or stop' : 'profile list';
      throw new Refusal('not_found', `Profile ${paths.name} has no grant of your browser.`, next);
    }
    const cause = 'The person has taken their browser back.';
    for (const session of profile.residents) session.cancelCalls(new Refusal('cancelled', cause));
    await profile.moveTo(call.op, undefined, cause);
    if (!isConsent(attachment)) return { text: `profile ${paths.name} has left ${attachmentText(attachment)}` };
    if (attachment.setPolicy) await alone(call, () => changeSettings(paths, { 'policy.personal': undefined }));
    return { text: `agents of profile ${paths.name} may no longer work in your browser` };
  },
});

async function attachRemote(call: Call): Promise<Outcome<{ by: 'remote' }>> {
  const { profile, wishes } = call.runtime;
  const { remote } = wishes;
  if (!remote)
    throw new Refusal('invalid_arguments', 'attach remote needs --cdp or --grid.', 'attach remote --cdp 9222');
  if (isConsent(profile.attachment)) {
    throw new Refusal(
      'denied',
      `Profile ${profile.paths.name} works in ${attachmentText(profile.attachment)}.`,
      'detach',
    );
  }
  await assertMovable(call, remote);
  await profile.moveTo(call.op, remote, `The profile now works in ${attachmentText(remote)}.`);
  const text = `sessions of profile ${profile.paths.name} work in ${attachmentText(remote)}, until detach or stop`;
  return { text, value: { by: 'remote' } };
}

/** Moving closes the present browser, or the sessions' tabs in it. */
async function assertMovable({ op, runtime: { profile } }: Call, next: Attachment): Promise<void> {
  const { attachment, paths, residents, running } = profile;
  if (identityOf(next) === identityOf(attachment)) return;
  if (residents.some(({ tabs }) => tabs.size > 0)) {
    const cause = `Sessions of profile ${paths.name} have tabs in ${attachmentText(attachment)}.`;
    throw new Refusal('denied', cause, 'stop, or add --profile NAME');
  }
  const kept = (await running?.unownedToKeep(op)) ?? [];
  if (kept.length > 0) throw keptRefusal(kept, 'Nothing was changed.', 'stop --force, or add --profile NAME');
}

/** The grant names one folder, so that it never extends to another browser whose switch is turned on later. */
async function switchedFolder({ op, runtime: { cwd, wishes } }: Call, named: string | undefined): Promise<string> {
  const folders =
    named === undefined ? personalDataFolders({ ...process.env, ...wishes.env }) : [path.resolve(cwd, named)];
  return (await findSwitch(op, folders)).folder;
}

export default { commands: [attach, detach], tools: [] } satisfies CommandSet;
