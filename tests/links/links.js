import fs from 'node:fs';
import { createHome } from '../support/home.js';
import { startCloud } from './gateway.js';
import { startHub } from './hub.js';
import { everydayFolder, startBrowser } from './person.js';

export async function manage(home, args) {
  const { status, text } = await home.cli(args);
  if (status !== 0) throw new Error(`${args.join(' ')}: ${text}`);
  return text;
}

/** Each sets a link up in a scratch home. `options` are what a client then connects with. */
export const LINKS = {
  launched: async () => ({}),

  async endpoint(home) {
    const browser = await startBrowser(home);
    const server = await startCloud(browser, 'sesame');
    return { browser, server, options: { cdp: server.url, cdpHeader: ['X-Key: sesame'] } };
  },

  // A headless browser cannot ask for consent. With a port, it leaves the same note as the switch does.
  async switch(home) {
    const browser = await startBrowser(home);
    await manage(home, ['attach', 'switch']);
    return { browser };
  },

  async extension(home) {
    fs.mkdirSync(everydayFolder(home), { recursive: true });
    const { value } = await home.json(['extension', 'install']);
    const browser = await startBrowser(home, { flags: [`--load-extension=${value.extension}`] });
    await manage(home, ['attach', 'extension']);
    return { browser };
  },

  async grid(home) {
    if (process.env.TEST_GRID) return { options: { grid: process.env.TEST_GRID } };
    const server = await startHub(home, { slots: 2 });
    return { server, options: { grid: server.url } };
  },
};

/** A scratch home with one of the links set up, and a client of it. */
export async function link(name, setUp = LINKS[name]) {
  const home = createHome();
  const made = await setUp(home).catch(async (error) => {
    await home.remove();
    throw error;
  });
  const client = home.connect(made.options);
  const call = (command, args, options) => client.call({ command, args, ...options });
  return {
    ...made,
    home,
    call,
    async must(command, args, options) {
      const receipt = await call(command, args, options);
      if (!receipt.ok) throw new Error(`${command} ${JSON.stringify(args)}: ${receipt.text}`);
      return receipt;
    },
    async killDaemon() {
      process.kill((await call('status')).value.daemon.pid, 'SIGKILL');
    },
    async remove() {
      made.server?.close();
      await home.remove();
    },
  };
}
