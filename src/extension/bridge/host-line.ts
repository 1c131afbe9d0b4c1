// The worker's line to the native host. An open one also keeps the worker from being put to sleep.
import {
  BRIDGE_VERSION,
  type FromExtension,
  joining,
  NATIVE_HOST_NAME,
  piecesOf,
  type ToExtension,
} from '../../protocol/bridge.ts';
import { MAX_FRAME_BYTES } from '../../protocol/framing.ts';
import type { Standing } from './popup-messages.ts';

declare const navigator: { userAgent: string };

const FIRST_RETRY_MS = 250;
/** Later tries are left to the alarm, so that the worker can sleep. */
const LAST_RETRY_MS = 8000;

export class HostLine {
  standing: Standing = 'absent';
  private port: chrome.runtime.Port | undefined;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    private readonly onCall: (call: Extract<ToExtension, { type: 'call' }>) => void,
    private readonly onChange: (former: Standing) => void,
  ) {}

  /** Does nothing if it is open, or if the person has turned it off. */
  async open(): Promise<void> {
    const { off } = await chrome.storage.local.get('off');
    if (off) return this.stand('off');
    if (this.port) return;
    const port = chrome.runtime.connectNative(NATIVE_HOST_NAME);
    this.port = port;
    port.onMessage.addListener(joining(MAX_FRAME_BYTES, (json) => this.receive(JSON.parse(json))));
    port.onDisconnect.addListener(() => {
      // Unread, it would be listed as an error of the extension.
      void chrome.runtime.lastError;
      this.close('absent');
      if (this.retryMs <= LAST_RETRY_MS) setTimeout(() => this.open(), this.retryMs);
      this.retryMs *= 2;
    });
    this.send({ type: 'hello', bridge: BRIDGE_VERSION, userAgent: navigator.userAgent });
  }

  /** The choice outlasts the worker and the browser. */
  async turn(on: boolean): Promise<void> {
    await chrome.storage.local.set({ off: !on });
    if (on) await this.open();
    else this.close('off');
  }

  send(message: FromExtension): void {
    for (const piece of piecesOf(JSON.stringify(message))) this.port?.postMessage(piece);
  }

  private receive(message: ToExtension): void {
    this.retryMs = FIRST_RETRY_MS;
    if (message.type === 'call') this.onCall(message);
    else if (message.state === 'displaced') this.close('displaced');
    else this.stand(message.state);
  }

  private close(standing: Standing): void {
    this.port?.disconnect();
    this.port = undefined;
    this.stand(standing);
  }

  private stand(standing: Standing): void {
    const former = this.standing;
    this.standing = standing;
    this.onChange(former);
  }
}
