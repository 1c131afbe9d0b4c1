export type { Event, TabInfo } from '../protocol/receipt.ts';
export type { RefusalCode, RefusalDetails } from '../protocol/refusal.ts';
export type { CallOptions } from '../protocol/request.ts';
export type { CallControls, CallRequest } from './client.ts';
export {
  type CommandArgs,
  type CommandResults,
  connect,
  type Session,
  type SessionOptions,
  type Tabyard,
} from './library.ts';
export type { ConnectOptions } from './options.ts';
export { type DoneReceipt, type Receipt, RefusalError, type RefusedReceipt } from './receipts.ts';
