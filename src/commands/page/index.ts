import type { CommandSet } from '../define.ts';
import { navigation } from './navigate.ts';

/** The commands that work on one tab. */
export const pageCommands: CommandSet[] = [navigation];
