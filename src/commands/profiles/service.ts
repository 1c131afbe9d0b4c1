import { z } from 'zod';
import { installService, uninstallService } from '../../platform/service.ts';
import { type CommandSet, defineCommand } from '../define.ts';

const common = {
  topic: 'Profiles',
  args: z.object({}),
  safety: 'manage',
  readOnly: false,
  blockedByDialog: false,
  paths: {},
  runs: 'standalone',
} as const;

const install = defineCommand({
  ...common,
  name: 'service install',
  summary: 'Have the system start this profile’s daemon at each login',
  details: 'It writes a systemd user unit or a launchd agent. Such a daemon does not exit when it is unused.',
  examples: ['service install', 'service install --profile work'],
  async run({ runtime: { profile, wishes } }) {
    const { file, startNow } = installService(profile.paths, { ...process.env, ...wishes.env });
    return { text: `wrote ${file}\nIt starts at your next login, or now with: ${startNow}`, files: [file] };
  },
});

const uninstall = defineCommand({
  ...common,
  name: 'service uninstall',
  summary: 'Remove what service install wrote',
  examples: ['service uninstall'],
  async run({ runtime: { profile, wishes } }) {
    const file = uninstallService(profile.paths, { ...process.env, ...wishes.env });
    return { text: `removed ${file}\nA daemon that is running goes on until: stop --profile ${profile.paths.name}` };
  },
});

export const serviceCommands: CommandSet = { commands: [install, uninstall], tools: [] };
