import { Client, type ConnectOptions } from './client.ts';

export type { Event, Receipt, TabInfo } from '../protocol/receipt.ts';
export type { RefusalCode, RefusalDetails } from '../protocol/refusal.ts';
export type { CallControls, CallRequest, Client, ConnectOptions } from './client.ts';

/** A client of one profile's daemon, which its first call finds or starts. */
export function connect(options: ConnectOptions = {}): Client {
  return new Client(options);
}
