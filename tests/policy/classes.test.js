import { execFile } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../scripts/build/modules.mjs';
import { LONGEST_DEFAULT_TIMEOUT_MS } from '../../src/protocol/request.ts';
import { SAFETY_CLASSES } from '../../src/protocol/safety.ts';
import { cliPath } from '../support/home.js';
import { connectClient, post, refused, usePolicyYard } from './fixtures.js';

const { commands } = await evaluate("export { commands } from './src/commands/registry.ts';");
const yard = usePolicyYard();

const PAGE = `<input id=field aria-label=Field onkeydown="log('key')"><input type=file id=file onchange="log('file')">`;

/** A use of each class: as a command line, and as a tool's name and arguments. */
const USES = {
  read: ['snapshot', 'browser_snapshot', {}],
  act: ['press a', 'browser_press_key', { key: 'a' }],
  evaluate: ['eval log(1)', 'browser_evaluate', { function: '() => log(1)' }],
  program: ['run --code page.evaluate("log(1)")', 'browser_run_code', { code: 'await page.evaluate("log(1)")' }],
  files: ['upload #file note.txt', 'browser_file_upload', { target: '#file', paths: ['note.txt'] }],
  storage: ['run --code await(context.cookies())', 'browser_run_code', { code: 'await context.cookies()' }],
  clipboard: ['press Control+v', 'browser_press_key', { key: 'Control+v' }],
  claim: ['tab claim u000000', 'browser_tabs', { action: 'claim', id: 'u000000' }],
};

describe('every command', () => {
  test('has a safety class, and every class is tried here', () => {
    const classless = commands.filter(({ safety }) => ![...SAFETY_CLASSES, 'manage'].includes(safety));
    expect(classless.map(({ name }) => name)).toEqual([]);
    expect(Object.keys(USES)).toEqual(SAFETY_CLASSES);
  });

  test('that is the person’s cannot be part of another, and none outlasts a client’s patience', () => {
    expect(commands.filter(({ safety, runs }) => safety === 'manage' && !runs)).toEqual([]);
    expect(commands.filter(({ timeoutMs }) => timeoutMs > LONGEST_DEFAULT_TIMEOUT_MS)).toEqual([]);
  });
});

test('each denied class is refused through every front end', async () => {
  const { session, home } = yard;
  home.write('note.txt', 'note');
  await yard.open(PAGE);
  await yard.must('click', { target: '#field' });
  const endpoint = (await yard.must('http start')).value;
  const mcp = (transport) => connectClient(home, { generation: 'new', transport, args: ['--session', session] });
  const [stdio, http] = await Promise.all([mcp('stdio'), mcp('http')]);

  for (const [safety, [line, tool, args]] of Object.entries(USES)) {
    await yard.set(`policy.${safety}`, 'deny');
    const command = tool.replace(/run_code$/, 'run_code_unsafe');
    const frontEnds = {
      cli: () => yard.cli(line.split(' ')),
      library: () => yard.call(command, args),
      json: () => post(endpoint, { command, args, session }),
      stdio: () => stdio.call(tool, args),
      http: () => http.call(tool, args),
      batch: () => yard.call('batch', { commands: [line] }),
    };
    for (const [name, use] of Object.entries(frontEnds)) {
      expect
        .soft((await use()).text, `${safety} by ${name}`)
        .toMatch(new RegExp(`^refused \\(denied\\): .*policy.${safety} is "deny"`));
    }
    await yard.must('config unset', { key: `policy.${safety}` });
  }
  await yard.must('eval', { code: 'log("end")' });
  expect(await yard.site.logged()).toEqual(['end']);
});

test('a file argument needs the files class too, and a script in wait the evaluate class', async () => {
  await yard.open('');
  await yard.set('policy.files', 'deny');
  await yard.set('policy.evaluate', 'deny');
  expect(await yard.call('snapshot', { output: 'page.txt' })).toMatchObject(refused('denied', 'policy.files'));
  expect(await yard.call('wait', { fn: 'true' })).toMatchObject(refused('denied', 'policy.evaluate'));
});

test('no tool and no batch changes the policy or approves a request', async () => {
  await yard.set('policy.act', 'ask');
  const { call } = await connectClient(yard.home, { generation: 'new', transport: 'stdio' });
  for (const line of ['config set policy.act allow', `approve act ${yard.site.url}`, 'secret remove a', 'http start']) {
    expect((await call('browser_batch', { commands: [line] })).text).toContain('is for the person who runs tabyard');
  }
  await expect(call('approve', { class: 'act', site: yard.site.url })).rejects.toThrow('There is no tool');
  expect(await yard.call('open', { url: yard.site.url })).toMatchObject(refused('needs_approval'));
});

describe('modes', () => {
  test('bounded allows only the classes and origins that are listed, and the person’s own commands', async () => {
    const url = yard.site.page('<h1>Orders</h1>');
    await yard.set('policy.mode', 'bounded');
    expect(await yard.call('open', { url })).toMatchObject(refused('denied', 'policy.mode is "bounded"'));
    await yard.must('status');
    await yard.set('policy.act', 'allow');
    expect(await yard.call('open', { url })).toMatchObject(refused('denied', 'is not in policy.allowedOrigins'));
    await yard.set('policy.allowedOrigins', [yard.site.url]);
    await yard.must('open', { url });
    expect(await yard.call('eval', { code: '1' })).toMatchObject(refused('denied', 'policy.evaluate is not set'));
  });

  test('unrestricted needs its flag, and then opens other schemes', async () => {
    const change = { key: 'policy.mode', value: 'unrestricted' };
    expect(await yard.call('config set', change)).toMatchObject({
      refusal: { next: expect.stringContaining('--unsafe') },
    });
    await yard.must('config set', { ...change, unsafe: true });
    expect((await yard.must('open', { url: 'data:text/html,<h1>Inline</h1>' })).text).toContain('heading "Inline"');
  });

  test('a personal browser asks before a tab is claimed or cookies are read, by that tab’s site', async () => {
    await yard.set('policy.personal', true);
    await yard.open('<h1>Inbox</h1>');
    const { id } = (await yard.must('tab release')).value;
    const ask = { class: 'claim', site: yard.site.url };
    expect(await yard.call('tab claim', { id })).toMatchObject({ refusal: { code: 'needs_approval', ask } });
    await yard.must('approve', ask);
    await yard.must('tab claim', { id });
    expect(await yard.call('run', { code: 'return context.cookies()' })).toMatchObject(
      refused('needs_approval', 'cookies'),
    );
  });
});

describe('approvals', () => {
  test('hold for one site and class until they are revoked, and never open what is denied', async () => {
    const { url, otherUrl } = yard.site;
    yard.site.route('/', '');
    await yard.set('policy.act', 'ask');
    await yard.set('policy.evaluate', 'ask');
    const { stderr, status } = await yard.cli(['open', url]);
    expect(status).toBe(1);
    await yard.cli(/run: tabyard (.*)/.exec(stderr)[1].split(' '));

    await yard.must('open', { url });
    expect(await yard.call('open', { url: otherUrl })).toMatchObject(refused('needs_approval', otherUrl));
    expect(await yard.call('eval', { code: '1' })).toMatchObject(refused('needs_approval', 'run JavaScript'));
    await yard.set('policy.act', 'deny');
    expect(await yard.call('reload')).toMatchObject(refused('denied'));
    await yard.set('policy.act', 'ask');
    expect(await yard.call('revoke', { site: otherUrl })).toMatchObject(refused('not_found'));
    expect((await yard.must('revoke', { site: url })).value).toEqual([{ class: 'act', site: url }]);
    expect(await yard.call('reload')).toMatchObject(refused('needs_approval'));
  });
});

describe.runIf(process.platform === 'linux')('at a terminal', () => {
  /** Runs a line under a pseudo-terminal, and types `answer` at its question. */
  function converse(line, answer) {
    const { env, dir: cwd } = yard.home;
    const args = ['-qec', `'${process.execPath}' '${cliPath}' --session ${yard.session} ${line}`, '/dev/null'];
    return new Promise((resolve) => {
      const child = execFile('script', args, { env, cwd }, (_, shown) => resolve({ status: child.exitCode, shown }));
      child.stdout.on('data', (text) => /\[y\/N\]|not shown/.test(text) && child.stdin.write(`${answer}\r`));
    });
  }

  test('the person is asked, and only a yes goes on', async () => {
    await yard.set('policy.act', 'ask');
    const line = `open ${yard.site.page('<h1>Orders</h1>')}`;
    expect(await converse(line, '')).toEqual({ status: 1, shown: expect.stringContaining('needs_approval') });
    expect(await converse(line, 'y')).toEqual({ status: 0, shown: expect.stringContaining('heading "Orders"') });
  });

  test('a secret is asked for, and not shown', async () => {
    const { status, shown } = await converse('secret set shop --origin shop.example', 'typed-unseen');
    expect({ status, shown }).toEqual({ status: 0, shown: expect.stringContaining('stored secret shop') });
    expect(shown).not.toContain('typed-unseen');
  });
});
