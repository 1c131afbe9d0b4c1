// Requests that would open a prompt of the browser's own. DevTools tells of none of them.
import { type PermissionName, standardName } from '../../protocol/hooks.ts';
import { isTaken } from './daemon-line.ts';
import { wrap } from './wrap.ts';

/** Far above the browser's own ids, since a watch that is still waiting has none yet. */
let lastWatch = 1_000_000;
const watches = new Map<number, number | undefined>();

export function hookPrompts(): void {
  // Each of these is missing from a page that is not secure.
  wrap(window.MediaDevices?.prototype, 'getUserMedia', (proceed, wanted) =>
    answered([wanted?.video && 'camera', wanted?.audio && 'microphone']).then(proceed),
  );
  wrap(window.Notification, 'requestPermission', (proceed) => answered(['notifications']).then(proceed));
  wrap(window.PushManager?.prototype, 'subscribe', (proceed) => answered(['notifications']).then(proceed));
  wrap(window, 'print', (proceed) => void isTaken({ kind: 'print' }).then((taken) => taken || proceed()));
  hookLocation();
  for (const method of ['create', 'get'] as const) {
    wrap(window.CredentialsContainer?.prototype, method, (proceed, options?: object) =>
      asksForPasskey(options) ? unlessUnseen().then<unknown>(proceed) : proceed(),
    );
  }
}

function hookLocation(): void {
  const { prototype } = Geolocation;
  const { clearWatch } = prototype;
  wrap(prototype, 'getCurrentPosition', (proceed) => void answered(['location']).then(proceed));
  wrap(prototype, 'watchPosition', (proceed) => {
    const id = ++lastWatch;
    watches.set(id, undefined);
    void answered(['location']).then(() => watches.has(id) && watches.set(id, proceed()));
    return id;
  });
  wrap(prototype, 'clearWatch', (proceed, id) => {
    const started = watches.get(id);
    if (!watches.delete(id)) proceed();
    else if (started !== undefined) clearWatch.call(navigator.geolocation, started);
  });
}

/** Holds a request until its permissions are decided. It hears of that from the browser, and so under any daemon. */
async function answered(wanted: (PermissionName | false | undefined)[]): Promise<void> {
  const names = wanted.filter((name): name is PermissionName => Boolean(name));
  const statuses = await Promise.all(
    names.map((name) => navigator.permissions.query({ name: standardName(name) } as PermissionDescriptor)),
  ).catch((): PermissionStatus[] => []);
  const states = () => statuses.map(({ state }) => state);
  const isOpen = () => states().includes('prompt') && !states().includes('denied');
  if (!isOpen()) return;
  const undecided = names.filter((_, index) => statuses[index]?.state === 'prompt');
  if (!(await isTaken({ kind: 'permission', names: undecided }))) return;
  while (isOpen()) {
    await new Promise((resolve) => {
      for (const status of statuses) status.onchange = resolve;
    });
  }
}

/** A conditional request only offers passkeys among a field's suggestions, and blocks nothing. */
function asksForPasskey(options: CredentialRequestOptions | undefined): boolean {
  return options?.publicKey !== undefined && options.mediation !== 'conditional';
}

async function unlessUnseen(): Promise<void> {
  if (await isTaken({ kind: 'passkey' })) {
    throw new DOMException('The operation either timed out or was not allowed.', 'NotAllowedError');
  }
}
