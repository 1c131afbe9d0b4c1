import { expect, test } from 'vitest';
import { useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });

/** The page's handler waits for the server, which stops the browser first, so the input is never acknowledged. */
const PAGE = `<input id=i><select id=s><option>a<option>b</select><button id=b>Go</button><script>
  const stall = () => { const request = new XMLHttpRequest(); request.open('GET', '/stall', false); request.send() };
  for (const type of ['pointerdown', 'keydown', 'input']) addEventListener(type, stall, { once: true });
</script>`;

async function withStalls(work) {
  const { pid } = (await yard.must('status')).value.browser;
  const stall = () => process.kill(pid, 'SIGSTOP');
  const held = [];
  yard.site.route('/stall', (_, response) => {
    stall();
    held.push(response);
  });
  try {
    await work(stall);
  } finally {
    yard.site.route('/stall', '');
    process.kill(pid, 'SIGCONT');
    for (const response of held) response.end();
  }
}

test.each([
  ['click', { target: '#b' }],
  ['fill', { target: '#i', text: 'a' }],
  ['select', { target: '#s', values: ['b'] }],
  ['press', { key: 'a' }],
  ['mouse click', { x: 5, y: 5 }],
  ['drag', { from: '#b', to: '#i' }],
])('%s into a browser that stops answering has an unknown outcome', async (command, args) => {
  await yard.open(PAGE);
  await withStalls(async () => {
    const { refusal, text } = await yard.call(command, args, { timeout: 2000 });
    expect(refusal?.code).toBe('outcome_unknown');
    expect(text).not.toMatch(/^(clicked|filled|selected|pressed|dragged)/m);
  });
});

test('so has the answer to a dialog', async () => {
  await yard.open('<button onclick="confirm(1)">Ask</button>');
  await yard.must('click', { target: 'button' });
  await withStalls(async (stall) => {
    stall();
    expect((await yard.call('dialog accept', {}, { timeout: 1500 })).refusal.code).toBe('outcome_unknown');
  });
});

test('a browser that had stopped before is sent nothing', async () => {
  await yard.open(PAGE);
  await withStalls(async (stall) => {
    stall();
    const { refusal } = await yard.call('click', { target: '#b' }, { timeout: 1000 });
    expect(refusal.message).toBe('The whole browser has stopped answering. Nothing was sent.');
  });
});
