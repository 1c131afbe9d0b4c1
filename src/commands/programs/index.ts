import type { CommandSet } from '../define.ts';
import { exporting } from './export.ts';
import { running } from './run.ts';

export const programCommands: CommandSet[] = [running, exporting];
