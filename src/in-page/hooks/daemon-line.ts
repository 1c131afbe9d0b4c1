import {
  HOOK_BINDING,
  HOOK_REPLY_EVENT,
  type HookQuestion,
  type HookReply,
  type Intent,
} from '../../protocol/hooks.ts';

/** After this long the tab has been given back, or its daemon has died. A click still counts as recent by then. */
const REPLY_LIMIT_MS = 3000;

/** Taken before the page's own scripts can replace them. */
const { stringify } = JSON;
const startTimer = setTimeout.bind(window);
const send: ((question: string) => void) | undefined = Reflect.get(window, HOOK_BINDING);
Reflect.deleteProperty(window, HOOK_BINDING);

let lastId = 0;

/** Whether the daemon sees to this in the browser's place. */
export function isTaken(intent: Intent): Promise<boolean> {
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
    if (send) send(stringify({ id, intent } satisfies HookQuestion));
    else settle(false);
  });
}
