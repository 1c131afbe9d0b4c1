import { expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const LOGGING = `<script>onclick = (event) => log(event.target.closest('[id]')?.id)</script>`;

test.each([
  ['text=Save', `<button>Save as</button><button id=x>save</button><button>Don't save</button>`],
  ['text=Save', '<button id=x><i class=material-icons>disk</i> Save…</button>'],
  ['text=Inbox', '<a href=# id=x>Inbox <span class=badge>12</span></a>'],
  ['link "Inbox"', '<a href=# id=x>📥 Inbox (12)</a>'],
  ['link "Inbox"', '<a href=#>Inbox (12)</a> <a href=# id=x>Inbox</a>'],
  ['text=Blue mug', '<a href=# id=x><h3>Blue mug</h3><p>Holds a pint</p></a>'],
  [`getByRole('link', { name: 'Blue mug' })`, '<a href=# id=x><h3>Blue mug</h3><p>Holds a pint</p></a>'],
  ['text=terms', '<p>Read the <a href=# id=x>terms</a> first</p>'],
  ['text=Week', '<div id=x><span>Day</span> <span>Week</span></div>'],
  ['text=Send', '<input type=submit value=Send id=x>'],
  [`getByLabel('Email')`, '<label>Backup email <input></label><label>Email <b>*</b> <input id=x></label>'],
  ['text=/order \\d+/i', '<button>Cancel order 5</button><button id=x>Order 5</button>'],
])('%s takes the whole label in %s', async (target, html) => {
  await yard.open(html + LOGGING);
  await yard.must('click', { target });
  expect(await yard.site.logged(1)).toEqual(['x']);
});

test.each([
  ['text=Save', `<button id=x>Don't save</button>`],
  ['text=Save', `<button id=x>Don't <b>save</b></button>`],
  ['text="all"', '<button id=x style="display:flex;gap:4px"><span>Delete</span><span>all</span></button>'],
  ['text=approved', '<div id=x>Not <b>approved</b></div>'],
  ['text=Cancel SO-100', '<button id=x>Cancel SO-1004</button>'],
  ['text=/save/', `<button id=x>Don't save</button>`],
  ['button "Delete"', '<button id=x>Delete (all)</button>'],
  [`getByRole('button', { name: 'C' })`, '<button id=x>C++</button>'],
  [`getByLabel('Email')`, '<label>Backup email <input id=x></label>'],
  [`getByPlaceholder('Name')`, '<input id=x placeholder="Company name">'],
])('%s is refused in %s, which is offered', async (target, html) => {
  await yard.open(html + LOGGING);
  const { refusal } = await yard.call('click', { target }, { timeout: 800 });
  expect(refusal.code).toBe('not_found');
  await yard.must('click', { target: refOf(refusal.next, 'if you mean it') });
  expect(await yard.site.logged(1)).toEqual(['x']);
});

test('a part will do for looking and waiting, and for no way of acting', async () => {
  await yard.open(`<label>Not mine <input></label><button>Don't save</button>`);
  expect((await yard.must('get text', { target: 'text=save' })).value).toBe("Don't save");
  const calls = [
    ['fill-form', { pairs: [`getByLabel('mine')`, 'a'] }],
    ['drag', { from: 'input', to: 'text=save' }],
    ['batch', { commands: ['hover text=save'] }],
  ];
  for (const [command, args] of calls)
    expect((await yard.call(command, args, { timeout: 800 })).refusal.message).toContain('only a part');
});
