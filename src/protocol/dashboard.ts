// What the dashboard's page and the daemon say to each other. Both come from one build, so none of it is a promise.
import type { DialogKind, TabInfo } from './receipt.ts';
import type { RefusalCode } from './refusal.ts';
import type { ApprovalClass } from './safety.ts';

export interface TabView extends TabInfo {
  /** Names it among all sessions' tabs. */
  key: string;
  takenOver: boolean;
  /** What its agent has asked a person to do here. */
  request?: string;
  dialog?: { kind: DialogKind; message: string; defaultText?: string };
}

export interface SessionView {
  name: string;
  color: string;
  paused: boolean;
  /** The command that it is running. */
  running?: string;
  lastUsed: number;
  calls: number;
  tokens: number;
  currentTab?: string;
  tabs: TabView[];
}

export interface Approval {
  class: ApprovalClass;
  site: string;
  session: string;
}

export interface Overview {
  /** What the page's token opens. For a tab link, all that follows is cut down to that tab. */
  scope: 'profile' | 'tab';
  label: string;
  sessions: SessionView[];
  approvals: Approval[];
}

/** A command with its receipt, or something that a person did. */
export interface Moment {
  id: number;
  at: number;
  text: string;
  call?: { command: string; ms: number; tokens: number; refusal?: RefusalCode; files: string[] };
}

export type DaemonMessage =
  | { type: 'overview'; overview: Overview }
  | { type: 'timeline'; session: string; moments: Moment[] }
  | { type: 'picture'; tab: string; jpeg: string; width: number; height: number }
  | { type: 'refused'; message: string };

/** Points are in the page's CSS pixels, and `modifiers` are the DevTools bits. */
export type Gesture =
  | {
      kind: 'mouse';
      action: 'move' | 'down' | 'up';
      x: number;
      y: number;
      button: 'none' | 'left' | 'middle' | 'right';
      buttons: number;
      clicks: number;
      modifiers: number;
    }
  | { kind: 'wheel'; x: number; y: number; deltaX: number; deltaY: number }
  | { kind: 'key'; chord: string }
  | { kind: 'text'; text: string }
  | { kind: 'dialog'; accept: boolean; text?: string };

export type PersonMessage =
  /** Replaces the last one. A page that is out of sight is sent nothing. */
  | { type: 'watch'; visible: boolean; session?: string; tab?: string }
  | { type: 'take over'; tab: string }
  | { type: 'gesture'; tab: string; gesture: Gesture }
  | { type: 'hand back'; tab: string; note?: string }
  | { type: 'pause'; session: string; paused: boolean }
  | { type: 'end'; session: string }
  | { type: 'answer'; class: ApprovalClass; site: string; allow: boolean };

/** How many moments of a session are kept. */
export const TIMELINE_LENGTH = 200;
export const MAX_NOTE_LENGTH = 1000;
export const MAX_PASTE_LENGTH = 100_000;
/** The WebSocket's closing code for a token that has expired or been withdrawn. */
export const ACCESS_ENDED = 4001;
/** Where in a tool result's `_meta` the MCP Apps card finds its link. A page could forge one in the text. */
export const CARD_LINK_KEY = 'tabyard/link';
