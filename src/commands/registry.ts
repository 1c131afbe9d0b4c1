import type { Command, CommandSet, Tool } from './define.ts';
import { pageCommands } from './page/index.ts';

const sets: CommandSet[] = [...pageCommands];

export const commands: Command[] = sets.flatMap((set) => set.commands);
export const tools: Tool[] = sets.flatMap((set) => set.tools);
