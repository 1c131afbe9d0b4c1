// HTTP login prompts. DevTools could answer them only by pausing every request and copying its body to the daemon.
import { type CancelledLogin, COMPANION_BINDING, type ProxyLogin } from '../protocol/companion.ts';
import { seenTabNow } from './sight.ts';
import { targetIdOf } from './targets.ts';

const REMEMBERED_REQUESTS = 1000;

/** Requests for which the proxy's login has been given. One that asks again was refused, and would ask for ever. */
const tried = new Set<string>();
let proxyLogin: ProxyLogin | undefined;

export function useProxyLogin(login: ProxyLogin): void {
  proxyLogin = login;
}

export function answerLogins(owned: ReadonlyMap<string, boolean>): void {
  chrome.webRequest.onAuthRequired.addListener(
    (challenge, reply) => void answer(challenge, owned).then(reply, () => reply?.({})),
    { urls: ['<all_urls>'] },
    ['asyncBlocking'],
  );
}

async function answer(
  { requestId, tabId, url, isProxy, challenger }: chrome.webRequest.OnAuthRequiredDetails,
  owned: ReadonlyMap<string, boolean>,
): Promise<chrome.webRequest.BlockingResponse> {
  if (isProxy && proxyLogin?.host === challenger.host && !tried.has(requestId)) {
    const [oldest = requestId] = tried.add(requestId);
    if (tried.size > REMEMBERED_REQUESTS) tried.delete(oldest);
    return { authCredentials: { username: proxyLogin.username, password: proxyLogin.password } };
  }
  const targetId = await targetIdOf(tabId);
  if (targetId === undefined || !owned.has(targetId)) return {};
  // A headless window has the focus too, from the first click on, and nobody to answer its prompt.
  if (owned.get(targetId) && tabId === (await seenTabNow())) return {};
  const asker = isProxy ? `${challenger.host}:${challenger.port}` : new URL(url).origin;
  Reflect.get(globalThis, COMPANION_BINDING)?.(JSON.stringify({ targetId, asker, isProxy } satisfies CancelledLogin));
  return { cancel: true };
}
