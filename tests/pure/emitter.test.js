import { expect, onTestFinished, test, vi } from 'vitest';
import { CdpConnection } from '../../src/drivers/chromium/cdp/connection.ts';

test('a listener that throws is reported, and harms neither the others nor the connection', () => {
  const reported = vi.spyOn(globalThis, 'queueMicrotask').mockImplementation(() => {});
  onTestFinished(() => reported.mockRestore());
  let deliver;
  const { browser } = new CdpConnection({ send() {}, close() {}, listen: (onMessage) => (deliver = onMessage) });
  const heard = [];
  browser.on('Target.targetDestroyed', () => new URL('no address'));
  browser.on('Target.targetDestroyed', ({ targetId }) => heard.push(targetId));

  for (const targetId of ['a', 'b'])
    deliver(JSON.stringify({ method: 'Target.targetDestroyed', params: { targetId } }));

  expect(heard).toEqual(['a', 'b']);
  expect(browser.closed).toBe(false);
  expect(reported.mock.calls[0][0]).toThrow('Invalid URL');
});
