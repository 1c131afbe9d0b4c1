import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasDesktop, OTHER_PROGRAM, startDesktop } from '../sessions/desktop.js';
import { createHome } from '../support/home.js';
import { serveSite } from '../support/site.js';
import { openLine } from './person.js';

describe.runIf(hasDesktop)('a headed browser', () => {
  let desktop;
  let home;
  let site;
  beforeAll(async () => {
    [desktop, site] = await Promise.all([startDesktop(), serveSite()]);
    home = createHome({ DISPLAY: desktop.display, TABYARD_HEADLESS: '' });
    await home.cli(['profile', 'add', 'default', '--headed']);
  });
  afterAll(async () => {
    site.close();
    await home.remove();
    await desktop.close();
  });

  test('has the dashboard as a home tab that agents do not see, and is raised by a link', async () => {
    const client = home.connect();
    const call = (command, args) => client.call({ command, args, session: 'agent' });
    const url = site.page(`<title>Orders</title><button>Go</button><script>new MutationObserver(() => log('cursor'))
      .observe(document.documentElement, { childList: true })</script>`);
    await call('open', { url });
    const { value: link } = await call('handoff', { message: 'Please look' });
    expect(desktop.activeTitle()).toBe(OTHER_PROGRAM);

    await fetch(link.url);
    await expect.poll(desktop.activeTitle).toMatch(/^Orders/);
    // The extension may hear of the focus a moment after the window has it.
    await expect.poll(() => call('hover', { target: 'button' }).then(() => site.log)).toContain('cursor');

    desktop.xdotool('key', 'ctrl+1');
    await expect.poll(desktop.activeTitle).toMatch(/^default - tabyard \(1 waiting\)/);
    expect((await call('tabs', { all: true })).value).toMatchObject([{ url }]);
    expect((await call('show')).value.raised).toBe(true);
    await expect.poll(desktop.activeTitle).toMatch(/^Orders/);
  });

  test('stays behind at a click in the live picture, so that what is typed next is masked', async () => {
    const client = home.connect();
    const call = (command, args) => client.call({ command, args, session: 'asker' });
    site.reset();
    await call('open', {
      url: site.page('<title>Code</title><input style="width:300px;height:99px" onclick="log(1)">'),
    });
    const { value: link } = await call('handoff', { message: 'Please enter the code' });
    await fetch(link.url);
    await expect.poll(desktop.activeTitle).toMatch(/^Code/);
    desktop.xdotool('windowactivate', '--sync', desktop.otherWindow);

    const focusLosses = desktop.watchFocus();
    const line = await openLine(link.url);
    const tab = await line.takeOver('asker');
    const click = { kind: 'mouse', x: 50, y: 50, button: 'left', clicks: 1, modifiers: 0 };
    line.send({ type: 'gesture', tab, gesture: { ...click, action: 'down', buttons: 1 } });
    line.send({ type: 'gesture', tab, gesture: { ...click, action: 'up', buttons: 0 } });
    expect(await site.logged(1)).toEqual([1]);
    expect([await focusLosses(), desktop.activeTitle()]).toEqual([0, OTHER_PROGRAM]);
  });
});
