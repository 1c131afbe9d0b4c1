import type { CommandSet } from '../define.ts';
import { approvalCommands } from './approvals.ts';
import { configCommands } from './config.ts';
import { httpCommands } from './http.ts';
import { secretCommands } from './secrets.ts';

export const policyCommands: CommandSet[] = [configCommands, secretCommands, approvalCommands, httpCommands];
