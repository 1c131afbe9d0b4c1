import type { Receipt } from './receipt.ts';
import type { Request } from './request.ts';

/** Raised only when a daemon can no longer serve the clients of earlier versions. */
export const WIRE_VERSION = 1;

/** The descriptor on which a process that we start talks to its starter. */
export const STARTER_FD = 3;

/** A browser that tabyard does not launch: one at a DevTools endpoint, or one for each session from a grid. */
export type Remote = { kind: 'cdp'; url: string; headers: Record<string, string> } | { kind: 'grid'; url: string };

/** How the caller wants the browser started, should it have to be. It beats the profile's settings. */
export interface LaunchWishes {
  browser?: string;
  headless?: boolean;
  remote?: Remote;
  /** Where the caller's programs and screen are. The daemon may have been started from somewhere else. */
  env: Record<string, string>;
}

/** A client's first message. Calls follow it without waiting for an answer. */
export interface Hello {
  type: 'hello';
  wire: number;
  version: string;
  build: string;
  /** The script that this client would start a daemon from. */
  daemonScript: string;
  launch: LaunchWishes;
  /** A session that ends when this connection closes. */
  boundSession?: string;
}

export interface CallMessage {
  type: 'call';
  id: number;
  request: Request;
  /** The request's id where the caller named none. The client makes it, so that it can ask again after a crash. */
  spareId: string;
  /** Whether the client wants to hear how far the work has come. */
  progress?: boolean;
}

export type ClientMessage = Hello | CallMessage | { type: 'cancel'; id: number };

export interface ReceiptMessage {
  type: 'receipt';
  id: number;
  receipt: Receipt;
  /** The process id of a daemon that exits after this reply. */
  exiting?: number;
}

export interface ProgressMessage {
  type: 'progress';
  id: number;
  message: string;
}

/** What a new daemon process tells the client that started it. */
/** What `tabyard serve` tells the daemon that it has started. */
export interface ServeOrder {
  cwd: string;
  wishes: LaunchWishes;
  port?: number;
  /** The address to listen on, if it is not loopback. */
  host?: string;
  /** Values of the Host header that are accepted beside the loopback names. */
  allowedHosts?: string[];
  token?: string;
}

export type StartReport =
  | { type: 'listening' }
  /** The command needs no daemon, so the process will answer it on the starter's own channel and then exit. */
  | { type: 'standalone' }
  | { type: 'failed'; message: string };
