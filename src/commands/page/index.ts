import type { CommandSet } from '../define.ts';
import { batchCommands } from './batch.ts';
import { dialogCommands } from './dialog.ts';
import { enterCommands } from './enter.ts';
import { evaluateCommands } from './evaluate.ts';
import { extractCommands } from './extract.ts';
import { getCommands } from './get.ts';
import { lookCommands } from './look.ts';
import { navigation } from './navigate.ts';
import { pdfCommands } from './pdf.ts';
import { pointerCommands } from './pointer.ts';
import { rawInputCommands } from './raw-input.ts';
import { readCommands } from './read.ts';
import { screenshotCommands } from './screenshot.ts';
import { waitCommands } from './wait.ts';

/** The commands that work on one tab. */
export const pageCommands: CommandSet[] = [
  navigation,
  lookCommands,
  readCommands,
  extractCommands,
  getCommands,
  screenshotCommands,
  pdfCommands,
  waitCommands,
  pointerCommands,
  enterCommands,
  dialogCommands,
  rawInputCommands,
  evaluateCommands,
  batchCommands,
];
