import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { personalDataFolders } from '../../drivers/chromium/launch/personal-data.ts';
import { type Change, installation, removal } from '../../drivers/chromium/links/bridge/install.ts';
import { BridgePaths } from '../../platform/paths.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type CommandSet, defineCommand } from '../define.ts';
import { managing } from '../policy/common.ts';

const common = { ...managing, topic: 'Profiles', readOnly: false };
const dryRun = z.boolean().optional().describe('Only tell what would change');

const install = defineCommand({
  ...common,
  name: 'extension install',
  summary: 'Set up the extension through which agents can work in your own browser',
  details: 'It grants nothing: attach extension does. Run it again after moving or upgrading tabyard or Node.',
  examples: ['extension install', 'extension install --dry-run'],
  args: z.object({
    dryRun,
    userDataDir: z.string().optional().describe('The browser’s user data folder, if it is no usual one'),
  }),
  result: z.object({ places: z.array(z.string()), extension: z.string() }),
  async run({ runtime: { profile, wishes, cwd } }, { dryRun, userDataDir }) {
    const named = userDataDir === undefined ? undefined : [path.resolve(cwd, userDataDir)].filter(fs.existsSync);
    const folders = named ?? personalDataFolders({ ...process.env, ...wishes.env });
    if (folders.length === 0) {
      const cause = named
        ? `There is no folder ${userDataDir}.`
        : 'This user has not run Chrome, Edge, Brave or Chromium.';
      throw new Refusal('not_found', cause, 'start the browser once, or name its folder with --user-data-dir');
    }
    const paths = new BridgePaths(profile.paths.home);
    const { lines, places } = carryOut(installation(paths, folders), dryRun, dryRun ? 'would write' : 'wrote');
    const steps = [
      `Now open chrome://extensions, turn on Developer mode, choose Load unpacked, and pick ${paths.extension}`,
      'Then let agents in: tabyard attach extension',
    ];
    return { text: [...lines, ...(dryRun ? [] : steps)].join('\n'), value: { places, extension: paths.extension } };
  },
});

const uninstall = defineCommand({
  ...common,
  name: 'extension uninstall',
  summary: 'Remove what extension install wrote',
  examples: ['extension uninstall'],
  args: z.object({ dryRun }),
  result: z.object({ places: z.array(z.string()) }),
  async run({ runtime: { profile } }, { dryRun }) {
    const { lines, places } = carryOut(
      removal(new BridgePaths(profile.paths.home)),
      dryRun,
      dryRun ? 'would remove' : 'removed',
    );
    if (places.length > 0 && !dryRun) lines.push('Remove the extension itself at chrome://extensions');
    return { text: lines.join('\n') || 'the extension is not installed', value: { places } };
  },
});

function carryOut(changes: Change[], isDry: boolean | undefined, verb: string): { lines: string[]; places: string[] } {
  const notes = isDry ? [] : changes.flatMap((change) => change.apply());
  const places = changes.map(({ place }) => place);
  return { lines: [...places.map((place) => `${verb} ${place}`), ...notes], places };
}

export default { commands: [install, uninstall], tools: [] } satisfies CommandSet;
