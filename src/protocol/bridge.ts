// The bridge: tabyard's extension in a person's own browser, and the native host that joins it to a daemon.
import type { CompanionApi } from './companion.ts';

/** Raised when either end can no longer work with the other's earlier versions. */
export const BRIDGE_VERSION = 1;
export const NATIVE_HOST_NAME = 'tabyard.bridge';
/** It follows from the `key` in the extension's manifest. */
export const BRIDGE_EXTENSION_ID = 'gehbeebfihgamcghnemadomjiaploigi';

export interface BridgeTab {
  targetId: string;
  url: string;
  title: string;
}

/** A tab, or with `sessionId` one of its frames or workers. */
export interface Debuggee {
  targetId: string;
  sessionId?: string;
}

/** What the daemon can ask of the extension. */
export interface BridgeApi extends Pick<CompanionApi, 'own' | 'disown' | 'isSeen' | 'restoreSight'> {
  listTabs(): Promise<BridgeTab[]>;
  openTab(): Promise<string>;
  closeTab(targetId: string): Promise<void>;
  attach(targetId: string): Promise<void>;
  detach(targetId: string): Promise<void>;
  command(to: Debuggee, method: string, params?: object): Promise<unknown>;
  /** Answers `wantsSessions`. */
  showSessions(names: string[]): Promise<void>;
}

export interface BridgeHello {
  type: 'hello';
  bridge: number;
  userAgent: string;
}

export interface BridgeAnswer {
  type: 'answer';
  id: number;
  result?: unknown;
  error?: { code?: number; message: string };
}

export type FromExtension =
  | BridgeHello
  | BridgeAnswer
  | { type: 'event'; from: Debuggee; method: string; params: unknown }
  | { type: 'detached' | 'takenBack'; targetId: string }
  | { type: 'opened'; targetId: string; openerId: string }
  | { type: 'handedOver'; targetId: string; session: string }
  | { type: 'wantsSessions' };

/** A daemon hears the hello first, or else the host's word that another daemon is being served. */
export type ToDaemon = FromExtension | { type: 'taken' };

export type ToExtension =
  | { type: 'call'; id: number; method: keyof BridgeApi; args: unknown[] }
  /** From the host: whether a daemon is connected, or that another browser has the host's place. */
  | { type: 'host'; state: 'idle' | 'driven' | 'displaced' };

/** A piece of a message's JSON. A browser takes at most 1 MB in one native message. */
export interface Piece {
  text: string;
  more?: true;
}

/** A character takes at most six bytes once it is escaped. */
const PIECE_LENGTH = 160_000;

export function piecesOf(json: string): Piece[] {
  const pieces: Piece[] = [];
  let start = 0;
  while (json.length - start > PIECE_LENGTH) {
    // Half of a surrogate pair would not survive UTF-8.
    const end = start + PIECE_LENGTH - ((json.codePointAt(start + PIECE_LENGTH - 1) ?? 0) > 0xffff ? 1 : 0);
    pieces.push({ text: json.slice(start, end), more: true });
    start = end;
  }
  return [...pieces, { text: json.slice(start) }];
}

/** Gives the function that takes pieces, and hands over each whole message. */
export function joining(maxLength: number, onMessage: (json: string) => void): (piece: Piece) => void {
  let held = '';
  return ({ text, more }) => {
    const json = held + text;
    held = more ? json : '';
    if (json.length > maxLength) throw new RangeError(`A message is longer than ${maxLength} characters.`);
    if (!more) onMessage(json);
  };
}
