import type { CommandSet } from '../define.ts';
import { clipboardCommands } from './clipboard.ts';
import { consoleCommands } from './console.ts';
import { cookieCommands } from './cookies.ts';
import { emulationCommands } from './emulation.ts';
import { environmentCommands } from './environment.ts';
import { networkCommands } from './network.ts';
import { recordingCommands } from './recording.ts';
import { stateCommands } from './state.ts';
import { storageCommands } from './storage.ts';

/** The commands for debugging, emulation and a site's stored state. */
export const inspectCommands: CommandSet[] = [
  consoleCommands,
  networkCommands,
  environmentCommands,
  recordingCommands,
  emulationCommands,
  cookieCommands,
  storageCommands,
  stateCommands,
  clipboardCommands,
];
