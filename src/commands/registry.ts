import { daemonCommands } from './daemon.ts';
import type { Command, CommandSet, Tool } from './define.ts';
import { inspectCommands } from './inspect/index.ts';
import { optionalTools } from './optional-tools.ts';
import { pageCommands } from './page/index.ts';
import { oversightCommands } from './person.ts';
import { policyCommands } from './policy/index.ts';
import { profileCommands } from './profiles/index.ts';
import { programCommands } from './programs/index.ts';
import { sessionCommands } from './sessions.ts';
import { tabCommands } from './tabs.ts';

const sets: CommandSet[] = [
  ...pageCommands,
  ...programCommands,
  tabCommands,
  sessionCommands,
  oversightCommands,
  ...profileCommands,
  ...policyCommands,
  daemonCommands,
  ...inspectCommands,
  optionalTools,
];

export const commands: Command[] = sets.flatMap((set) => set.commands);
export const tools: Tool[] = sets.flatMap((set) => set.tools);
