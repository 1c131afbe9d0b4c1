// A bundle of its own, which only a daemon that serves a dashboard loads.
import { WebSocketServer } from 'ws';

/** Room for a long paste. */
const MAX_MESSAGE_BYTES = 2 ** 20;

export function socketServer(): WebSocketServer {
  return new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
}
