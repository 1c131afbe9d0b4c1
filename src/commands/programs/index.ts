import type { CommandSet } from '../define.ts';

export const programCommands: CommandSet[] = [];
