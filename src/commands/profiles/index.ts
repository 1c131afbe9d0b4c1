import type { CommandSet } from '../define.ts';
import { attachCommands } from './attach.ts';
import { extensionCommands } from './extension.ts';
import { loginCommands } from './login.ts';
import { permissionCommands } from './permissions.ts';
import { profileListCommands } from './profiles.ts';
import { serviceCommands } from './service.ts';

export const profileCommands: CommandSet[] = [
  permissionCommands,
  profileListCommands,
  loginCommands,
  attachCommands,
  extensionCommands,
  serviceCommands,
];
