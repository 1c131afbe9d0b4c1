import {
  HOOK_BINDING,
  HOOK_RELEASE_EVENT,
  HOOK_REPLY_EVENT,
  type HookQuestion,
  type HookReply,
  type Intent,
} from '../../protocol/hooks.ts';

/** After this long the daemon has died. A click still counts as recent by then. */
const REPLY_LIMIT_MS = 3000;

/** Taken before the page's own scripts can replace them. */
const { stringify } = JSON;
const startTimer = setTimeout.bind(window);
const send: ((question: string) => void) | undefined = Reflect.get(window, HOOK_BINDING);
Reflect.deleteProperty(window, HOOK_BINDING);

const PROBE_EVENT = 'tabyard:probe';

let lastId = 0;
let isReleased = false;

/** False if the document has its hooks already, from an earlier daemon or claim. Those are then in use again. */
export function connect(): boolean {
  if (!dispatchEvent(new Event(PROBE_EVENT, { cancelable: true }))) return false;
  addEventListener(PROBE_EVENT, (probe) => {
    probe.preventDefault();
    isReleased = false;
  });
  addEventListener(HOOK_RELEASE_EVENT, () => {
    isReleased = true;
  });
  return true;
}

/** Whether a session has the tab, as against one that has been given back. */
export const isDriven = (): boolean => send !== undefined && !isReleased;

/** Whether the daemon sees to this in the browser's place. */
export function isTaken(intent: Intent): Promise<boolean> {
  if (!send || isReleased) return Promise.resolve(false);
  const id = ++lastId;
  return new Promise((resolve) => {
    const settle = (taken: boolean): void => {
      removeEventListener(HOOK_REPLY_EVENT, hear);
      resolve(taken);
    };
    const hear = (event: Event): void => {
      const reply = (event as CustomEvent<HookReply>).detail;
      if (reply.id === id) settle(reply.taken);
    };
    addEventListener(HOOK_REPLY_EVENT, hear);
    startTimer(() => settle(false), REPLY_LIMIT_MS);
    send(stringify({ id, intent } satisfies HookQuestion));
  });
}
