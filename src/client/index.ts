export type { Event, Receipt, TabInfo } from '../protocol/receipt.ts';
export type { RefusalCode, RefusalDetails } from '../protocol/refusal.ts';
export type { CallOptions } from '../protocol/request.ts';
export type { CallControls, CallRequest } from './client.ts';
export { type CommandArgs, connect, type Tabyard } from './library.ts';
export type { ConnectOptions } from './options.ts';
