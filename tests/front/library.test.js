import { expect, test } from 'vitest';
import { RefusalError } from '../../dist/index.js';
import { useYard } from '../support/yard.js';

const yard = useYard();
const names = async () => (await yard.must('session list')).value.map(({ name }) => name);

test('a session object throws a typed error if asked to, and ends when it is disposed of or left', async () => {
  const client = yard.home.connect();
  const [strict, plain] = [client.session({ throws: true }), client.session({ name: 'plain' })];
  const url = yard.site.page('<h1>Orders</h1>');
  await Promise.all([strict.open({ url }), plain.open({ url })]);
  expect(await names()).toEqual(expect.arrayContaining([strict.name, 'plain']));

  const error = await strict.click({ target: 'e99' }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RefusalError);
  expect(error).toMatchObject({ code: error.receipt.refusal.code, sent: false, receipt: { session: strict.name } });
  expect((await plain.click({ target: 'e99' })).refusal.code).toBe(error.code);

  await strict[Symbol.asyncDispose]();
  expect(await names()).not.toContain(strict.name);
  expect(await names()).toContain('plain');
  client.close();
  await expect.poll(names).not.toContain('plain');
});

test('a program gets its arguments as data, from the library and from the command line', async () => {
  const args = { id: 7, note: '`); throw 1; //' };
  expect((await yard.must('run', { code: 'args', args })).value).toEqual(args);
  expect((await yard.cli(['run', '--code', '({ args }) => args.id + 1', '--args', '{"id":7}'])).stdout).toBe('8\n');
  expect((await yard.must('run', { code: 'args' })).value).toEqual({});
});

test('a receipt has the status of the tab’s document', async () => {
  const answer = (status) => (_, response) => response.writeHead(status, { 'content-type': 'text/html' }).end('<p>So');
  yard.site.route('/taken', answer(409));
  const form = await yard.open('<form method=post action=/taken><button>Send</button></form>');
  expect(form.tab.status).toBe(200);
  const sent = await yard.must('click', { target: 'text=Send' });
  expect(sent).toMatchObject({ tab: { status: 409 }, events: [{ type: 'warning', text: 'HTTP 409 Conflict' }] });
  expect((await yard.must('open', { url: yard.site.route('/broken', answer(500)) })).tab.status).toBe(500);
  expect((await yard.must('open', { url: 'about:blank' })).tab).not.toHaveProperty('status');
});

test('a slow submit is not settled, unless the caller’s time-out lets it finish', async () => {
  const send = `fetch('/slow?ms=' + this.value, { method: 'POST' }).then(() => $('out').textContent = 'Saved')`;
  await yard.open(
    `<button value=600000 onclick="${send}">Never</button><button value=3000 onclick="${send}">Slow</button><p id=out>`,
  );
  expect((await yard.must('click', { target: 'text=Never' })).settled).toBe(false);
  const patient = await yard.must('click', { target: 'text=Slow' }, { timeout: 40_000 });
  expect(patient).toMatchObject({ settled: true, text: expect.stringContaining('Saved') });
  expect((await yard.must('click', { target: 'text=Never' }, { timeout: 4000 })).settled).toBe(false);
});

test('an empty table or list has no rows, and one that says it is loading is partial', async () => {
  const head = '<tr><th>Item<th>Price';
  await yard.open(`<table id=bare>${head}</table><table id=says>${head}<tr><td colspan=2>No orders</table>
    <table id=busy aria-busy=true>${head}</table><table id=one>${head}<tr><td>1<td>1</table>
    <ul id=list style="height: 9px"></ul><p id=prose>Hello`);
  const extract = async (id) => {
    const { value, partial, refusal, events } = await yard.call('extract', { target: `#${id}` });
    return refusal?.code ?? [value, partial, ...events.map(({ text }) => text)];
  };
  expect(await extract('bare')).toEqual([[], undefined]);
  expect(await extract('list')).toEqual([[], undefined]);
  expect(await extract('says')).toEqual([[], undefined, 'in place of rows it says "No orders"']);
  expect(await extract('busy')).toEqual([[], true, expect.stringContaining('still loading')]);
  expect(await extract('one')).toEqual([[{ Item: '1', Price: '1' }], undefined]);
  expect(await extract('prose')).toBe('not_found');
});

test('where the home folder does not exist, the advice is TABYARD_HOME', async () => {
  const env = { HOME: `${yard.home.write('no-folder', '')}/home`, TABYARD_HOME: '' };
  for (const command of ['tabs', 'serve'])
    expect((await yard.cli([command], { env })).text).toContain('next: set TABYARD_HOME');
});
