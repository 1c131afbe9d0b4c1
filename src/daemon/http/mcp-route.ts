import type { Backend, HttpHandler } from '../../mcp/main.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Run } from './commands-route.ts';
import { readJson } from './json.ts';
import type { Route } from './server.ts';

/** MCP over Streamable HTTP. Its SDK is loaded by the first request, since most daemons never get one. */
export function mcpRoute(run: Run): Route {
  const backend: Backend = {
    async call({ session = 'default', args = {}, ...request }, { signal, onProgress } = {}) {
      const control = new AbortController();
      const cancel = (): void => control.abort(new Refusal('cancelled', 'The call was cancelled.'));
      if (signal?.aborted) cancel();
      signal?.addEventListener('abort', cancel);
      try {
        return await run({ ...request, session, args }, { control, progress: onProgress });
      } finally {
        signal?.removeEventListener('abort', cancel);
      }
    },
  };
  let handler: Promise<HttpHandler> | undefined;
  return {
    async serve(request, response) {
      const body = request.method === 'POST' ? await readJson(request) : undefined;
      handler ??= import('../../mcp/main.ts').then(({ httpHandler }) => httpHandler(backend));
      await (await handler)(request, response, body);
    },
  };
}
