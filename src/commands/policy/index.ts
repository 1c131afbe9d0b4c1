import type { CommandSet } from '../define.ts';

export const policyCommands: CommandSet[] = [];
