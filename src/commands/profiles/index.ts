import type { CommandSet } from '../define.ts';

export const profileCommands: CommandSet[] = [];
