import { describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard();

describe('help', () => {
  test.each([[[]], [['--help']], [['help']]])('%j lists the commands', async (args) => {
    const { status, stdout } = await yard.cli(args);
    expect(stdout).toMatch(/^ {2}open URL +\w/m);
    expect(status).toBe(0);
  });

  test.each([[['help', 'open']], [['open', '--help']], [['--session', 'a', 'open', 'x', '-h']]])(
    '%j explains one, with examples',
    async (args) => {
      expect((await yard.cli(args)).stdout).toMatch(/^Usage: tabyard open URL\n.*Examples:\n {2}tabyard open /s);
    },
  );

  test('a group lists its commands', async () => {
    expect((await yard.cli(['help', 'tab'])).stdout).toMatch(/tab new.*tab close/s);
  });

  test("the version is the package's", async () => {
    expect((await yard.cli(['--version'])).stdout).toBe(`${manifest.version}\n`);
  });
});

describe('receipts', () => {
  test('a page is opened and clicked', async () => {
    const opened = await yard.cli(['open', yard.site.page('<button onclick="log(event.isTrusted)">Save</button>')]);
    expect(await yard.cli(['click', refOf(opened.stdout, 'Save')])).toMatchObject({ status: 0, stderr: '' });
    expect(await yard.site.logged()).toEqual([true]);
  });

  test('--json prints one receipt, under the shared flags', async () => {
    const url = yard.site.page('<title>Orders</title>');
    const { stdout, stderr } = await yard.cli(['--request-id', 'first', 'open', url, '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, requestId: 'first', session: yard.session, tab: { url } });
    expect(stderr).toBe('');
  });

  test('a refusal goes to standard error, with status 1', async () => {
    await yard.open('<button>Same</button><button>Same</button>');
    const result = await yard.cli(['click', 'text=Same']);
    expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(/^refused \(ambiguous\): /) });
  });

  test.each([
    [['opne'], 'Did you mean open?'],
    [['help', 'opne'], 'Did you mean open?'],
    [['open'], 'open needs URL'],
    [['open', 'x', '--sesion', 'a'], 'Did you mean --session?'],
    [['open', 'x', '--headed', '--headless'], 'contradict'],
    [['wait', '--text', 'Done', '--within', '60000'], 'does not fit'],
    [['eval', '--file', 'absent.js'], 'absent.js cannot be read'],
  ])('%j is wrong usage, also in JSON', async (args, cause) => {
    const { status, stdout } = await yard.cli([...args, '--json']);
    const refusal = { code: 'invalid_arguments', message: expect.stringContaining(cause) };
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, events: [], files: [], refusal });
    expect(status).toBe(2);
  });

  test.each([[['--session', 'north']], [['--session=north']]])(
    'wrong usage with %j names that session',
    async (flag) => {
      expect(JSON.parse((await yard.cli(['opne', '--json', ...flag])).stdout).session).toBe('north');
    },
  );

  test('a large reply arrives whole', async () => {
    await yard.open('');
    const { stdout } = await yard.cli(['eval', "'x'.repeat(500_000)", '--budget', '0', '--json']);
    expect(JSON.parse(stdout).value).toHaveLength(500_000);
  });

  test('a reader that stops early is no error', async () => {
    const running = yard.cli(['help']);
    running.child.stdout.destroy();
    expect(await running).toMatchObject({ status: 0, stderr: '' });
  });

  test('Ctrl-C cancels the command, and frees the session', async () => {
    await yard.open('');
    const running = yard.cli(['eval', "new Promise(() => log('begun'))", '--timeout', '600000']);
    await yard.site.logged();
    running.child.kill('SIGINT');
    expect(await running).toMatchObject({ status: 1, stderr: expect.stringContaining('refused (cancelled)') });
    expect((await yard.open('')).ok).toBe(true);
  });
});

describe('input', () => {
  const code = "\ufeff'žluť 🙂'";

  test.each([
    ['UTF-8', Buffer.from(code)],
    ['UTF-16LE', Buffer.from(code, 'utf16le')],
    ['UTF-16BE', Buffer.from(code, 'utf16le').swap16()],
  ])('%s is read from standard input and from a file', async (_, input) => {
    await yard.open('');
    yard.home.write('code.js', input);
    expect((await yard.cli(['eval', '--stdin'], { input })).stdout).toContain('žluť 🙂');
    expect((await yard.cli(['eval', '--file', 'code.js'])).stdout).toContain('žluť 🙂');
  });

  test.each([
    ['is no text', Buffer.from([0x80, 0x81]), [], 'invalid_arguments'],
    ['is too long', Buffer.alloc(17 * 2 ** 20, 'a'), [], 'too_large'],
    ['never ends', null, ['--timeout', '50'], 'timeout'],
  ])('input that %s is refused', async (_, input, flags, refusal) => {
    const { stderr } = await yard.cli(['eval', '--stdin', ...flags], { input });
    expect(stderr).toContain(`refused (${refusal}): Standard input`);
  });
});

test("the session is the flag's, else the variable's, else the chat's, else the default", async () => {
  const sessionWith = async (env, ...flags) => (await yard.home.json(['tabs', ...flags], { env })).session;
  const chat = { CODEX_THREAD_ID: 'thread-1' };
  expect(await sessionWith({ ...chat, TABYARD_SESSION: 'named' }, '--session', 'flag')).toBe('flag');
  expect(await sessionWith({ ...chat, TABYARD_SESSION: 'named' })).toBe('named');
  expect(await sessionWith(chat)).toMatch(/^codex-/);
  expect(await sessionWith(chat)).not.toBe(await sessionWith({ CODEX_THREAD_ID: 'thread-2' }));
  expect(await sessionWith({})).toBe('default');
});
