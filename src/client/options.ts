import type { Environment } from '../platform/paths.ts';
import type { RemoteOptions } from './remote.ts';

export interface ConnectOptions extends RemoteOptions {
  /** Default: `TABYARD_PROFILE`, or else `default`. */
  profile?: string;
  /** A browser's name or executable, should one have to be started. Default: `TABYARD_BROWSER`. */
  browser?: string;
  /** Default: `TABYARD_HEADLESS`. */
  headless?: boolean;
  /** The session of calls that name none. Default: `TABYARD_SESSION`, or else `bindSession`, or else `default`. */
  session?: string;
  /** Gives every session that this client starts throw-away cookies of its own. */
  isolated?: boolean;
  /** The name of a session that ends when this client closes or its process dies. */
  bindSession?: string;
  /** Default: `process.env`. */
  env?: Environment;
  /** The folder against which relative paths are resolved. Default: the working folder. */
  cwd?: string;
}
