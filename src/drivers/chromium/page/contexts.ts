import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../cdp/session.ts';

/** Calls `onCreated` for each execution context of a session. What that returns is called when the context has gone. */
export function followContexts(
  cdp: CdpSession,
  onCreated: (context: Protocol.Runtime.ExecutionContextDescription) => (() => void) | undefined,
  { endWithCrash = true } = {},
): void {
  const endings = new Map<string, () => void>();
  const end = (uniqueId: string): void => {
    const ending = endings.get(uniqueId);
    endings.delete(uniqueId);
    ending?.();
  };
  const endAll = (): void => {
    for (const uniqueId of endings.keys()) end(uniqueId);
  };
  cdp.on('Runtime.executionContextCreated', ({ context }) => {
    const ending = onCreated(context);
    if (ending) endings.set(context.uniqueId, ending);
  });
  cdp.on('Runtime.executionContextDestroyed', ({ executionContextUniqueId }) => end(executionContextUniqueId));
  cdp.on('Runtime.executionContextsCleared', endAll);
  if (endWithCrash) cdp.on('Inspector.targetCrashed', endAll);
  cdp.onClose(endAll);
}
