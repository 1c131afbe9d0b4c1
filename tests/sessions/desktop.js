import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { vi } from 'vitest';
import { createHome } from '../support/home.js';

export const OTHER_PROGRAM = 'Another program';
export const hasDesktop = ['Xvfb', 'openbox', 'xdotool'].every((name) => spawnSync('which', [name]).status === 0);

const until = (holds) => vi.waitUntil(holds, { timeout: 20_000, interval: 20 });

/** A screen with a window manager, on which another program's window is active. */
export async function startDesktop() {
  const screen = spawn('Xvfb', ['-displayfd', '1', '-noreset', '-nolisten', 'tcp', '-screen', '0', '1400x1000x24']);
  const display = `:${String(await once(screen.stdout, 'data')).trim()}`;
  const home = createHome({ DISPLAY: display });
  const quietly = { env: home.env, stdio: 'ignore' };
  const manager = spawn('openbox', [], quietly);
  const xdotool = (...args) => spawnSync('xdotool', args, { env: home.env, encoding: 'utf8' }).stdout.trim();
  await until(() => xdotool('get_num_desktops'));

  const page = `--app=data:text/html,<title>${OTHER_PROGRAM}</title>`;
  const flags = [page, `--user-data-dir=${path.join(home.dir, 'other')}`, '--no-first-run', '--window-size=300,200'];
  spawn(home.env.TABYARD_BROWSER, flags, quietly);
  const activeTitle = () => xdotool('getactivewindow', 'getwindowname');
  await until(() => activeTitle() === OTHER_PROGRAM);
  const otherWindow = xdotool('getactivewindow');

  return {
    display,
    xdotool,
    activeTitle,
    otherWindow,
    /** Counts each time that the other program loses the focus, however briefly. */
    watchFocus() {
      const watcher = spawn('xdotool', ['behave', otherWindow, 'blur', 'exec', 'echo', 'lost'], { env: home.env });
      let losses = '';
      watcher.stdout.on('data', (text) => {
        losses += text;
      });
      return async () => {
        watcher.kill();
        await once(watcher, 'close');
        return losses.match(/lost/g)?.length ?? 0;
      };
    },
    async close() {
      await home.remove();
      manager.kill();
      screen.kill();
    },
  };
}
