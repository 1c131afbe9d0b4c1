import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { WebSocket } from 'ws';

/** The first truthy answer. Benches use it too, where vitest's own would not run. */
export async function until(holds) {
  for (const giveUpAt = Date.now() + 20_000; Date.now() < giveUpAt; await delay(20)) {
    const answer = await holds();
    if (answer) return answer;
  }
  throw new Error(`Waited in vain for ${holds}`);
}

/** Where Chromium keeps a user's everyday profile. */
export function everydayFolder(home) {
  return path.join(
    home.dir,
    process.platform === 'darwin' ? 'Library/Application Support/Chromium' : '.config/chromium',
  );
}

/** A browser that tabyard has not started, and a DevTools connection through which a test plays its person. */
export async function startBrowser(home, { folder = everydayFolder(home), flags = [], headless = true } = {}) {
  const downloads = path.join(folder, '..', 'Downloads');
  const note = path.join(folder, 'DevToolsActivePort');
  fs.mkdirSync(path.join(folder, 'Default'), { recursive: true });
  fs.mkdirSync(downloads, { recursive: true });
  fs.rmSync(note, { force: true });
  const preferences = { download: { default_directory: downloads } };
  fs.writeFileSync(path.join(folder, 'Default', 'Preferences'), JSON.stringify(preferences));
  const own = [`--user-data-dir=${folder}`, '--remote-debugging-port=0', '--no-first-run', '--password-store=basic'];
  const all = [...own, ...(headless ? ['--headless'] : []), ...flags, 'about:blank'];
  const child = spawn(home.env.TABYARD_BROWSER, all, { env: home.env, stdio: 'ignore', detached: true });
  const [, port, socketPath] = await until(
    () => fs.existsSync(note) && /^(\d+)\n(.+)/.exec(fs.readFileSync(note, 'utf8')),
  );
  const url = `ws://127.0.0.1:${port}${socketPath}`;
  const send = await devTools(url);

  const person = {
    pid: child.pid,
    port,
    url,
    folder,
    send,
    downloaded: () => fs.readdirSync(downloads),
    targets: async (type = 'page') => (await send('Target.getTargets', { filter: [{ type }] })).targetInfos,
    /** Opens a tab, and waits until the browser knows its page's title. */
    async open(address, options) {
      const { targetId } = await send('Target.createTarget', { url: address, ...options });
      const { targetInfo } = await until(async () => {
        const found = await send('Target.getTargetInfo', { targetId });
        return found.targetInfo.title && !address.includes(found.targetInfo.title) && found;
      });
      return { ...targetInfo, id: `u${targetId.slice(0, 6).toLowerCase()}` };
    },
    /** Makes one call in a target, and leaves it unattached. */
    async in(targetId, method, params) {
      const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
      return send(method, params, sessionId).finally(() =>
        send('Target.detachFromTarget', { sessionId }).catch(() => {}),
      );
    },
    async evaluate(targetId, expression) {
      const wish = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
      const { result, exceptionDetails } = await person.in(targetId, 'Runtime.evaluate', wish);
      if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
      return result.value;
    },
    /** The address of the tab in front. */
    selected: async () => (await person.targets('tab')).find(({ embedderData }) => embedderData?.tabActive)?.url,
    async kill() {
      if (child.exitCode !== null || child.signalCode) return;
      process.kill(-child.pid, 'SIGKILL');
      await once(child, 'exit');
    },
  };
  return person;
}

async function devTools(url) {
  const socket = new WebSocket(url).on('error', () => {});
  await once(socket, 'open');
  const pending = new Map();
  let lastId = 0;
  socket.on('message', (data) => {
    const { id, result, error } = JSON.parse(data);
    pending.get(id)?.(result, error);
  });
  return (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      pending.set(++lastId, (result, error) =>
        error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result),
      );
      socket.send(JSON.stringify({ id: lastId, method, params, sessionId }));
    });
}
