// What the commands for debugging and state share.
import { z } from 'zod';
import type { Call, Needs } from '../define.ts';

/** As much of a call as there is before its command runs. */
export type Surroundings = Pick<Call, 'op' | 'runtime'>;

export { HIDDEN } from '../../text/credentials.ts';
export const reveal = z.boolean().optional().describe('Show cookies, tokens and passwords');

/** What a command with that flag needs: tokens open a site as its cookies do. */
export const needsToReveal = (args: { reveal?: boolean }): Needs => ({ classes: args.reveal ? ['storage'] : [] });
