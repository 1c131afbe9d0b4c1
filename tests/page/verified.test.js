import { expect, test } from 'vitest';
import { useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const warningsOf = ({ events }) => events.flatMap(({ type, text }) => (type === 'warning' ? text : []));
const list = (onchange) => `<select id=x onchange="${onchange}"><option>a<option>b</select>`;

test.each([
  ['fill', '<input id=x>', { text: 'Ada' }],
  ['fill', '<input id=x onkeydown="if (event.key == `Enter`) this.value = ``">', { text: 'Ada', submit: true }],
  ['type', '<input id=x value=A>', { text: 'da' }],
  ['select', list(''), { values: ['b'] }],
  ['check', '<input id=x type=checkbox>', {}],
  ['check', '<input id=x type=checkbox checked>', {}],
])('%s on %s is verified', async (command, html, args) => {
  await yard.open(html);
  const receipt = await yard.must(command, { target: '#x', ...args });
  expect(receipt).toMatchObject({ verified: true, settled: true, events: [] });
});

test.each([
  ['fill', '<input id=x oninput="this.remove()">', { text: 'Ada' }, 'it left the page'],
  ['type', '<input id=x maxlength=1 oninput="y.focus()"><input id=y>', { text: '12' }, 'the focus moved on'],
  ['select', list('this.remove()'), { values: ['b'] }, 'it left the page'],
  ['select', list('alert(1)'), { values: ['b'] }, 'stopped answering'],
  ['check', '<input id=x type=checkbox onclick="this.remove()">', {}, 'it left the page'],
])('%s on %s says that it is not verified, in its text and its fields', async (command, html, args, cause) => {
  await yard.open(html);
  const receipt = await yard.must(command, { target: '#x', ...args });
  await yard.call('dialog dismiss');
  expect(receipt.verified).toBe(false);
  expect(warningsOf(receipt)).toEqual([expect.stringMatching(new RegExp(`^not verified: .*${cause}`))]);
  expect(receipt.text).toContain(`\n! ${warningsOf(receipt)[0]}`);
});

test('a batch is verified only if all of its steps are, and has their warnings', async () => {
  await yard.open('<input id=x oninput="this.remove()"><input id=y><button>Go</button>');
  const receipt = await yard.must('batch', { commands: ['fill #x a', 'fill #y b'] });
  expect(receipt.verified).toBe(false);
  expect(warningsOf(receipt)).toHaveLength(1);
  expect((await yard.must('click', { target: 'button' })).verified).toBeUndefined();
});

test('an action whose request is still open is not settled', async () => {
  yard.site.route('/never', () => {});
  await yard.open(`<button onclick="fetch('/never')">Save</button>`);
  expect(await yard.must('click', { target: 'button' })).toMatchObject({ settled: false });
});

test('the warnings of a page that failed and of rows that were cut are events too', async () => {
  yard.site.route('/broken', (_, response) => response.writeHead(500, { 'content-type': 'text/html' }).end('<p>Oh'));
  expect(warningsOf(await yard.must('open', { url: `${yard.site.url}/broken` }))).toEqual([
    expect.stringContaining('500'),
  ]);
  await yard.open('<table><tr><th>N<tr><td>1<tr><td>2<tr><td>3</table>');
  const rows = await yard.must('extract', { target: 'table', limit: 2 });
  expect(warningsOf(rows)).toEqual([expect.stringContaining('there may be more')]);
});

test.each([
  ['fill', { target: '#short', text: 'too long' }, 'value_mismatch', false],
  ['fill', { target: '#date', text: 'soon' }, 'value_mismatch', false],
  ['fill', { target: '#stubborn', text: 'new' }, 'value_mismatch', true],
  ['fill-form', { pairs: ['#short', 'ok', '#date', 'soon'] }, 'value_mismatch', true],
  ['click', { target: 'input' }, 'ambiguous', false],
  ['click', {}, 'invalid_arguments', false],
  ['eval', { code: 'null.x' }, 'script_error', true],
  ['wait', { text: 'absent', within: 1 }, 'timeout', false],
  ['batch', { commands: ['get title', 'click input'] }, 'ambiguous', false],
  ['batch', { commands: ['fill #short ok', 'click input'] }, 'ambiguous', true],
])('the refusal of %s %j says whether anything was sent', async (command, args, code, sent) => {
  await yard.open('<input id=short maxlength=2><input id=date type=date><input id=stubborn oninput="value = `old`">');
  expect((await yard.call(command, args)).refusal).toMatchObject({ code, sent });
});
