// What a task may do, how it ends, and the three ways to start one.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { cliPath, createHome } from '../support/home.js';
import { connectMcp } from '../support/mcp.js';
import { useYard } from '../support/yard.js';
import { entriesOf, perform } from './agent.js';
import { call, KEYS, note, serveModel, silence } from './stand-in.js';
import { FORMATS } from './wire-formats.js';

const yard = useYard();
const BUTTONS = `<title>Buttons</title><button onclick="log('a')">Alpha</button><button onclick="log('b')">Beta</button>`;
const SCHEMA = { type: 'object', properties: { total: { type: 'integer' } }, required: ['total'] };

const open = (html) => call('navigate', { url: yard.site.page(html) });
const click = (text) => call('click', { target: `text=${text}` });
const script = (entry) => call('evaluate', { function: `() => log('${entry}')` });
const modelAt = (url) => ({ ...KEYS, TABYARD_MODEL: FORMATS.anthropic.model, TABYARD_BASE_URL: url });
const sessionNames = async () => (await yard.must('session list')).value.map(({ name }) => name);

describe('tools', () => {
  test('a task that needs no browser starts none', async () => {
    const home = createHome();
    onTestFinished(() => home.remove());
    expect(await perform({ home }, ['Four.'])).toMatchObject({ done: true, answer: 'Four.' });
    expect((await home.json(['status'])).value).toMatchObject({ daemon: { pid: null }, browser: { pid: null } });
  });

  test('a task has a session of its own, which ends with it, unless one is named', async () => {
    await yard.open('<title>Mine</title>');
    const list = call('tabs', { action: 'list' });
    const own = await perform(yard, [open(BUTTONS), list, 'Done.'], { env: { TABYARD_SESSION: yard.session } });
    expect(own.requests[2].last).not.toContain('Mine');
    const named = await perform(yard, [list, 'Done.'], { session: yard.session });
    expect(named.requests[1].last).toContain('Mine');
    expect(await sessionNames()).toEqual([yard.session]);
  });

  test('only the tools that were offered run, and programs are offered only if allowed', async () => {
    const program = call('run_code_unsafe', { code: 'return 6 * 7' });
    const others = [call('batch', { commands: ['eval 1'] }), { name: 'stop', input: {} }];
    const { requests } = await perform(yard, [program, ...others, 'No.']);
    expect(requests[0].toolNames).not.toContain(program.name);
    expect(requests[3].results).toEqual(Array(3).fill(expect.stringContaining('There is no tool')));
    const allowed = await perform(yard, [program, 'Yes.'], { allow: ['program'] });
    expect(allowed.requests[1].last).toContain('42');
  });

  test('each script needs its own yes, unless scripts are allowed', async () => {
    const questions = [];
    const ask = async (question) => questions.push(question) !== 2;
    await perform(yard, [open(BUTTONS), script('yes'), script('no'), script('again'), 'Done.'], { ask });
    expect(questions).toEqual(['yes', 'no', 'again'].map((entry) => expect.stringContaining(`log('${entry}')`)));
    expect(questions[0]).toContain(yard.site.url);
    const alone = await perform(yard, [open(BUTTONS), script('alone'), 'Done.']);
    expect(alone.requests[2].last).toContain('refused (needs_approval)');
    await perform(yard, [open(BUTTONS), script('allowed'), 'Done.'], { allow: ['evaluate'] });
    expect(await yard.site.logged(3)).toEqual(['yes', 'again', 'allowed']);
  });

  test('what the profile’s policy asks goes to the person', async () => {
    await yard.must('config set', { key: 'policy.act', value: 'ask' });
    onTestFinished(() => yard.must('config set', { key: 'policy.act', value: 'allow' }));
    const questions = [];
    const ask = async (question) => questions.push(question) > 0;
    await perform(yard, [open(BUTTONS), click('Alpha'), 'Done.'], { ask });
    expect(questions).toEqual([`May agents navigate, click and type on ${yard.site.url} from now on?`]);
    expect(await yard.site.logged(1)).toEqual(['a']);
  });

  test('a login is handed to the person, who gets the link, and the task goes on after their Done', async () => {
    const links = [];
    function comeToHelp({ type, text }) {
      if (type !== 'handoff') return;
      links.push(/^The agent asks for your help: Please sign in\. (\S+)$/.exec(text)[1]);
      const socket = new WebSocket(links[0].replace('http', 'ws'));
      onTestFinished(() => socket.terminate());
      socket.on('open', () => socket.send(JSON.stringify({ type: 'watch', visible: true })));
      socket.on('message', (data) => {
        const [tab] = JSON.parse(data).overview?.sessions[0]?.tabs ?? [];
        if (tab?.request) socket.send(JSON.stringify({ type: 'hand back', tab: tab.key, note: 'signed in' }));
      });
    }
    const replies = [
      open(BUTTONS),
      call('handoff', { message: 'Please sign in.' }),
      call('handoff'),
      click('Alpha'),
      'Done.',
    ];
    const { requests, transcript } = await perform(yard, replies, { onEvent: comeToHelp });

    expect(requests[0].system).toContain('browser_handoff');
    expect(requests[3].last).toContain('They say: "signed in"');
    expect(await yard.site.logged(1)).toEqual(['a']);
    expect(links).toHaveLength(1);
    expect(fs.readFileSync(transcript, 'utf8')).not.toContain(new URL(links[0]).searchParams.get('token'));
  });

  test('the calls of one reply run in order, up to the first refused action', async () => {
    const calls = [open(BUTTONS), click('Beta'), click('Alpha'), call('click', { target: 'e99' }), click('Beta')];
    const { requests } = await perform(yard, [[...calls, note('kept')], 'Done.']);
    expect(await yard.site.logged(2)).toEqual(['b', 'a']);
    expect(requests[1].results.slice(3)).toEqual([
      expect.stringMatching(/^refused/),
      expect.stringContaining('was not run'),
      'noted',
    ]);
  });

  test('arguments that are no JSON object are refused, and the task goes on', async () => {
    const broken = [call('navigate', '{"url": '), call('navigate', '[]'), 'Sorry.'];
    const { requests, done } = await perform(yard, broken, { model: FORMATS.compatible.model });
    expect(requests[2].results).toEqual(Array(2).fill(expect.stringContaining('must be one JSON object')));
    expect(done).toBe(true);
  });
});

describe('a task stops', () => {
  const noting = ({ index }) => note(`fact ${index}`);

  test('at its step limit, and reports what was and was not done', async () => {
    const calls = [open(BUTTONS), click('Alpha'), note('halfway'), call('click', { target: 'e99' }), click('Beta')];
    const result = await perform(yard, [calls], { maxSteps: 1 });
    expect(result).toMatchObject({ done: false, stopReason: 'step_limit', steps: 1, requests: { length: 1 } });
    expect(result.answer.split('\n')).toEqual([
      'Not done: The task reached its step limit of 1.',
      'Actions that were carried out:',
      expect.stringContaining('"Buttons"'),
      '- clicked button "Alpha"',
      'Calls that failed or were not run:',
      expect.stringMatching(/^- refused .*e99/),
      expect.stringContaining('browser_click was not run'),
      'The model’s notes:',
      '- halfway',
      `Last page: ${calls[0].input.url}`,
    ]);
  });

  test.each([
    ['after 100 steps by default', noting, {}, { stopReason: 'step_limit', steps: 100 }],
    ['at its token limit', noting, { maxTokens: 2500 }, { stopReason: 'token_limit', steps: 3 }],
    ['at its time limit', silence, { timeout: 50 }, { stopReason: 'time_limit', steps: 0 }],
    [
      'when the provider stays down',
      () => ({ status: 500 }),
      {},
      { stopReason: 'model_error', requests: { length: 6 } },
    ],
    [
      'when the model gives up',
      ['Not done: a CAPTCHA.'],
      {},
      { stopReason: 'gave_up', answer: 'Not done: a CAPTCHA.' },
    ],
    ['after three empty replies', () => '', {}, { stopReason: 'repeated_error', steps: 3 }],
    ['after three answers that do not fit', () => '{}', { schema: SCHEMA }, { stopReason: 'repeated_error', steps: 3 }],
  ])('%s', async (_, replies, options, outcome) => {
    expect(await perform(yard, replies, options)).toMatchObject({ done: false, ...outcome });
  });

  test('after the same error three times, whatever it looks at in between', async () => {
    const miss = call('click', { target: 'e99' });
    const result = await perform(yard, [
      open(BUTTONS),
      miss,
      call('snapshot'),
      miss,
      call('find', { text: 'A' }),
      miss,
    ]);
    expect(result).toMatchObject({ done: false, stopReason: 'repeated_error', steps: 6 });
  });

  test('when it goes round in a circle, after a warning', async () => {
    const pages = [open(BUTTONS), open('<a href=#>Other</a>')];
    const { requests, ...result } = await perform(yard, ({ index }) => pages[index % 2]);
    expect(result).toMatchObject({ done: false, stopReason: 'no_progress', steps: 6 });
    expect(requests[4].parts.at(-1).text).toContain('You are repeating steps');
  });

  test('when a repeated call changes nothing, and not when it changes the page', async () => {
    const html = `<button onclick="this.after(Object.assign(document.createElement('p'), { textContent: 'tick' }))">Add</button>`;
    const adding = await perform(yard, [open(html), ...Array(7).fill(click('Add')), 'Added.']);
    expect(adding.done).toBe(true);
    const idle = await perform(yard, ({ index }) => (index === 0 ? open(html) : [call('snapshot'), noting({ index })]));
    expect(idle).toMatchObject({ stopReason: 'no_progress', steps: 6 });
  });

  test('on Ctrl-C, with its report and its transcript, and leaves no session', async () => {
    const interrupt = () => running.child.kill('SIGINT') && silence();
    const { url } = await serveModel([open(BUTTONS), interrupt]);
    const running = yard.cli(['agent', 'Wait.', '--json'], { env: modelAt(url) });
    const { status, stdout } = await running;
    const receipt = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(receipt).toMatchObject({ refusal: { code: 'not_done' }, value: { done: false, stopReason: 'cancelled' } });
    expect(receipt.text).toMatch(/^refused \(not_done\): The task was cancelled\.\n.*Buttons/s);
    expect(entriesOf(receipt.files[0]).at(-1)).toMatchObject({ type: 'end', stopReason: 'cancelled' });
    expect(await sessionNames()).not.toContain(receipt.session);
  });
});

describe('an answer', () => {
  test('that does not fit the schema, or was cut short, is sent back', async () => {
    const replies = [{ text: '{"tot', isCutShort: true }, '{"total": "7"}', 'Here:\n```json\n{"total": 7}\n```'];
    const { requests, answer } = await perform(yard, replies, { schema: SCHEMA });
    expect(requests.map(({ parts }) => parts.at(-1).text)).toEqual([
      expect.stringContaining(JSON.stringify(SCHEMA)),
      'The reply was cut short. Reply again.',
      'The answer does not fit the schema: answer/total must be integer. Reply again.',
    ]);
    expect(answer).toEqual({ total: 7 });
  });

  test('has no control characters, and nor has a note that is shown', async () => {
    const shown = [];
    const replies = [note('a\x1b[2Jb'), 'c\x1b]0;d\x07\n\te\x9b'];
    const { answer } = await perform(yard, replies, { onEvent: ({ text }) => shown.push(text) });
    expect([...shown, answer]).toEqual(['noted: a[2Jb', 'c]0;d\n\te']);
  });

  test('is saved with the whole transcript, in which passwords, stored secrets and keys are masked', async () => {
    await yard.must('secret set', { name: 'shop', origin: [yard.site.url], value: 'stored-word' });
    const type = (target, text) => call('type', { target, text });
    const replies = [
      open('<input type=password id=p><input id=name>'),
      { text: 'I will type typed"word.', calls: [type('#name', 'Dana'), type('#p', 'typed"word')] },
      type('e99', 'missed-word'),
      'Signed in with typed"word.',
    ];
    const task = `Sign in with typed"word, missed-word, stored-word or ${KEYS.ANTHROPIC_API_KEY}.`;
    const { transcript } = await perform(yard, replies, { task });
    const entries = entriesOf(transcript);
    expect(entries[0]).toMatchObject({ type: 'task', format: 1, text: 'Sign in with ***, ***, *** or ***.' });
    expect(entries).toContainEqual({
      type: 'call',
      step: 2,
      tool: 'browser_type',
      text: '{"target":"#name","text":"Dana"}',
    });
    expect(entries.at(-1)).toMatchObject({ type: 'end', done: true, steps: 4, text: 'Signed in with ***.' });
    expect(fs.readFileSync(transcript, 'utf8')).not.toMatch(/typed\\|missed-word|stored-word|key-of/);
    expect(fs.statSync(transcript).mode & 0o777).toBe(0o600);
  });
});

describe('the CLI', () => {
  test('prints the answer and nothing else', async () => {
    const { url } = await serveModel([open(BUTTONS), '{ "total": 2 }']);
    // The SDK warns of a model that it does not know.
    const flags = ['--model', 'anthropic/unheard-of', '--base-url', url, '--schema'];
    const schema = yard.home.write('schema.json', JSON.stringify(SCHEMA));
    const result = await yard.cli(['agent', '--stdin', ...flags, schema], { input: 'Count.', env: KEYS });
    expect(result).toMatchObject({ status: 0, stdout: '{"total":2}\n', stderr: '' });
  });

  test.skipIf(process.platform !== 'linux')('shows steps and tokens on a terminal, and asks there', async () => {
    const { url } = await serveModel([open(BUTTONS), script('asked'), 'Done.']);
    const line = `'${process.execPath}' '${cliPath}' agent Go.`;
    const terminal = spawn('script', ['-qec', line, '/dev/null'], { env: { ...yard.home.env, ...modelAt(url) } });
    onTestFinished(() => terminal.kill());
    let shown = '';
    terminal.stdout.on('data', (chunk) => (shown += chunk));
    await expect.poll(() => shown).toContain('[y/N]');
    terminal.stdin.write('y\r');
    await expect.poll(() => shown).toMatch(/ 1 +1\.0k {2}.*"Buttons".*3 steps, 3\.0k tokens in.*\.jsonl\s+Done\./s);
    expect(await yard.site.logged(1)).toEqual(['asked']);
  });
});

describe('browser_task', () => {
  test('is listed only when asked for, and gives nothing but the answer', async () => {
    const { url } = await serveModel([open(BUTTONS), click('Beta'), '{"total": 1}', note('begun')]);
    const listed = async ({ client }) => (await client.listTools()).tools.find(({ name }) => name === 'browser_task');
    expect(await listed(await connectMcp(yard.home, { generation: 'old' }))).toBeUndefined();
    const mcp = await connectMcp(yard.home, { generation: 'old', args: ['--caps', 'agent'], env: modelAt(url) });
    expect((await listed(mcp)).description).toMatch(/login.*fetch/);

    const { content } = await mcp.call('browser_task', { task: 'Press Beta.', schema: JSON.stringify(SCHEMA) });
    expect(content).toEqual([{ type: 'text', text: '{"total":1}' }]);
    expect(await yard.site.logged(1)).toEqual(['b']);
    const stopped = await mcp.call('browser_task', { task: 'Go.', maxSteps: 1 });
    expect(stopped).toMatchObject({ ok: false, text: expect.stringMatching(/^Not done: .*begun/s) });
    expect((await mcp.call('browser_task', {})).text).toMatch(/^refused \(invalid_arguments\): The task is empty/);
  });

  test('puts each script to the person and goes on where it was, and ends when its call is cancelled', async () => {
    const cancelling = new AbortController();
    const cancel = () => cancelling.abort() ?? silence();
    const { url } = await serveModel([open(BUTTONS), script('no'), script('yes'), 'Done.', open(BUTTONS), cancel]);
    const settings = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: 'auto' } };
    const client = new Client({ name: 'tests', version: '1' }, settings);
    client.setRequestHandler('elicitation/create', ({ params }) => ({
      action: 'accept',
      content: { allow: params.message.includes("log('yes')") },
    }));
    onTestFinished(() => client.close());
    const env = { ...yard.home.env, ...modelAt(url) };
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [cliPath, 'mcp', '--caps=agent'], env }),
    );

    const request = { name: 'browser_task', arguments: { task: 'Go.' } };
    expect((await client.callTool(request)).content).toEqual([{ type: 'text', text: 'Done.' }]);
    expect(await yard.site.logged(1)).toEqual(['yes']);
    await expect(client.callTool(request, { signal: cancelling.signal })).rejects.toThrow();
    await expect.poll(async () => (await sessionNames()).filter((name) => name.startsWith('agent-'))).toEqual([]);
  });
});

// Last, since it takes the file's browser with it.
test('a task stops when its browser is lost, and a new daemon does not unmask its passwords', async () => {
  const pid = async () => (await yard.must('status')).value.browser.pid;
  const crash = async () => {
    const { daemon, browser } = (await yard.must('status')).value;
    for (const lost of [daemon, browser]) process.kill(lost.pid, 'SIGKILL');
    await expect.poll(pid).toBeNull();
    return click('Alpha');
  };
  const result = await perform(yard, [
    [open('<input type=password>'), call('type', { target: 'input', text: 'typed-word' })],
    crash,
  ]);
  expect(result).toMatchObject({ done: false, stopReason: 'browser_lost', steps: 2 });
  expect(entriesOf(result.transcript)).toContainEqual(
    expect.objectContaining({ text: '{"target":"input","text":"***"}' }),
  );
});
