import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hasDesktop, startDesktop } from '../sessions/desktop.js';
import { createHome } from '../support/home.js';
import { everydayFolder, until } from './person.js';

test.runIf(hasDesktop)('Chrome’s own switch: calls explain the wait, share one prompt, and hear of a no', async () => {
  const desktop = await startDesktop();
  const home = createHome({ DISPLAY: desktop.display });
  onTestFinished(() => desktop.close());
  onTestFinished(() => home.remove());
  const folder = everydayFolder(home);
  fs.mkdirSync(folder, { recursive: true });
  const switchedOn = { devtools: { remote_debugging: { 'user-enabled': true } } };
  fs.writeFileSync(path.join(folder, 'Local State'), JSON.stringify(switchedOn));
  const flags = [`--user-data-dir=${folder}`, '--no-first-run', '--password-store=basic', 'about:blank'];
  spawn(home.env.TABYARD_BROWSER, flags, { env: home.env, stdio: 'ignore' });
  await until(
    () => fs.existsSync(path.join(folder, 'DevToolsActivePort')) && desktop.activeTitle().includes('about:blank'),
  );

  const client = home.connect();
  expect((await client.call({ command: 'attach', args: { by: 'switch' } })).text).toContain('will ask you');
  for (const session of ['one', 'two']) {
    const { text } = await client.call({ command: 'tabs', session, timeout: 700 });
    expect(text).toContain('waiting for the person to choose Allow');
  }

  // The prompt ignores clicks at first, and where its Allow button is depends on the fonts.
  const window = desktop.xdotool('getactivewindow');
  const middle = Number(/WIDTH=(\d+)/.exec(desktop.xdotool('getwindowgeometry', '--shell', window))[1]) / 2;
  await until(async () => {
    for (const y of [280, 300, 320])
      desktop.xdotool('mousemove', '--window', window, `${middle + 160}`, `${y}`, 'click', '1');
    return (await client.call({ command: 'status' })).value.browser.link === 'switch';
  });
  for (const session of ['one', 'two']) {
    expect((await client.call({ command: 'tabs', args: { all: true }, session })).text).toContain(
      'about:blank [unowned]',
    );
  }

  // Only a browser with a window leaves a tab in the background undrawn.
  await client.call({ command: 'tab new' });
  expect((await client.call({ command: 'screenshot' })).text).toContain('1280x800');

  await client.call({ command: 'stop' });
  let declined;
  client.call({ command: 'tabs' }).then((receipt) => {
    declined = receipt;
  });
  await until(() => desktop.xdotool('key', 'Escape') || declined);
  expect(declined.refusal).toMatchObject({ code: 'denied', message: 'The person declined Chrome’s prompt.' });
});
