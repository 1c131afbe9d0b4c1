import type { ServerContext } from '@modelcontextprotocol/server';

/** Well within the minute after which clients give up on a silent request. */
const HEARTBEAT_MS = 10_000;

type Report = (message: string) => void;

/** Runs `work` with a way to tell the client how far it has come, if the client asked to be told. */
export async function withProgress<T>({ mcpReq }: ServerContext, work: (report?: Report) => Promise<T>): Promise<T> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return work();
  let progress = 0;
  const report: Report = (message) => {
    const params = { progressToken, progress: ++progress, message };
    // A client that has stopped listening is no reason to stop the work.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  const heartbeat = setInterval(report, HEARTBEAT_MS, 'still running');
  try {
    return await work(report);
  } finally {
    clearInterval(heartbeat);
  }
}
