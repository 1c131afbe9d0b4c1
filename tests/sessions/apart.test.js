// One caller does not act on another's page, or change who another is logged in as.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { cliPath } from '../support/home.js';
import { useYard } from '../support/yard.js';

const yard = useYard();

describe('callers that name no session', () => {
  /** A shell that stays. With `fresh`, it is an agent that starts another shell for each call. */
  function caller({ fresh = false } = {}) {
    const shell = spawn('sh', { env: yard.home.env, cwd: yard.home.dir });
    shells.push(shell);
    return async (line, folder = '.') => {
      const call = `cd ${folder}; "${process.execPath}" "${cliPath}" --json ${line}; :`;
      shell.stdin.write(fresh ? `sh -c '${call}'\n` : `${call}\n`);
      return JSON.parse((await once(shell.stdout, 'data'))[0]);
    };
  }
  const shells = [];
  const pageOf = (name) => yard.site.page(`<button onclick="log('${name}')">Delete</button>`);
  afterEach(async () => {
    for (const shell of shells.splice(0)) shell.stdin.end();
    await yard.must('session end', {}, { session: 'default' });
  });

  test.each([
    [false, 'open'],
    [true, 'tab new'],
  ])('must look at a page that another has put there (fresh shells: %s, by %s)', async (fresh, opening) => {
    const [first, second] = [caller({ fresh }), caller({ fresh })];
    await first(`open ${pageOf('first')}`);
    await second(`${opening} ${pageOf('second')}`);
    expect((await first('click text=Delete')).refusal).toMatchObject({
      code: 'not_owner',
      next: expect.stringContaining('--session'),
    });
    expect((await first('snapshot')).text).toContain('Another caller that names no session');
    expect((await first('click text=Delete')).ok).toBe(true);
    expect(await yard.site.logged()).toEqual(['second']);
  });

  test('must look at a page that one who names default has put there, who is never refused', async () => {
    const [first, second] = [caller(), caller()];
    await first(`open ${pageOf('first')}`);
    await second(`open ${pageOf('second')} --session default`);
    expect((await first('click text=Delete')).refusal.code).toBe('not_owner');
    await first(`open ${pageOf('third')}`);
    expect((await second('click text=Delete --session default')).ok).toBe(true);
    expect(await yard.site.logged()).toEqual(['third']);
  });

  test('are one caller that names default in some of its calls', async () => {
    const agent = caller();
    await agent(`open ${pageOf('first')}`);
    await agent(`tab new ${pageOf('second')} --session default`);
    expect((await agent('click text=Delete')).ok).toBe(true);
    expect(await yard.site.logged()).toEqual(['second']);
  });

  test('are one caller where only the folder and the shell change', async () => {
    const agent = caller({ fresh: true });
    fs.mkdirSync(path.join(yard.home.dir, 'other'));
    await agent(`open ${pageOf('first')}`);
    await agent(`open ${pageOf('second')}`, 'other');
    expect((await agent('click text=Delete')).ok).toBe(true);
    expect(await yard.site.logged()).toEqual(['second']);
  });
});

describe('logins', () => {
  const work = { session: 'work' };
  const stateOf = (name, sid, token = 'alice') =>
    yard.home.write(
      name,
      JSON.stringify({
        cookies: [{ name: 'sid', value: sid, domain: '127.0.0.1', path: '/' }],
        origins: [{ origin: yard.site.url, localStorage: [{ name: 'token', value: token }] }],
      }),
    );
  const whoIs = async (options) =>
    (await yard.must('eval', { code: 'document.cookie + " " + localStorage.token' }, options)).value;
  const saved = async (options) => JSON.parse(fs.readFileSync((await yard.must('state save', {}, options)).files[0]));
  beforeAll(async () => {
    await yard.open(`<script>document.cookie = 'sid=alice; max-age=9999'; localStorage.token = 'alice'</script>`, work);
  });

  test('that another session is using are changed by no command or program', async () => {
    await yard.open('<p>Here</p>');
    const calls = [
      ['state load', { filename: stateOf('cookie.json', 'bob') }],
      ['state load', { filename: stateOf('storage.json', 'alice', 'bob') }],
      ['cookies clear', {}],
      ['cookies set', { name: 'sid', value: 'bob' }],
      ['storage clear', { area: 'local' }],
      ['storage set', { area: 'local', key: 'token', value: 'bob' }],
      ['run', { code: `await context.addCookies([{ name: 'sid', value: 'bob', url: '${yard.site.url}' }])` }],
      ['run', { code: `await context.clearCookies({ name: 'sid' })` }],
    ];
    for (const call of calls) expect((await yard.call(...call)).text).toContain('Session "work" is using');
    expect(await whoIs(work)).toBe('sid=alice alice');
  });

  test('take what changes nobody’s, and with --force the other session is told', async () => {
    await yard.must('state load', { filename: stateOf('same.json', 'alice') });
    await yard.must('cookies set', { name: 'theme', value: 'dark', domain: '127.0.0.1' });
    await yard.must('state load', { filename: stateOf('bob.json', 'bob') }, { session: 'guest', isolated: true });
    expect((await yard.must('tabs', {}, work)).events).toEqual([]);
    await yard.must('cookies clear', { name: 'theme', all: true, force: true });
    expect((await yard.must('tabs', {}, work)).text).toContain(
      `has changed the cookies or storage of ${yard.site.url}`,
    );
  });

  test('of a server’s --storage-state are its own, also after it has closed its tabs', async () => {
    const server = { session: 'server', preset: { storageState: stateOf('server.json', 'bob', 'bob') } };
    await yard.open('<p>First</p>', server);
    await yard.must('browser_close', {}, server);
    await yard.open('<p>Again</p>', server);
    expect([await whoIs(server), await whoIs(work)]).toEqual(['sid=bob bob', 'sid=alice alice']);
  });

  test('are saved for the session’s sites after its tab has closed, and for all where it has been on none', async () => {
    yard.site.route('/token', `<script>localStorage.token = 'carol'</script>`);
    await yard.must('open', { url: `${yard.site.otherUrl}/token` });
    await yard.must('tab close');
    const other = { origin: yard.site.otherUrl, localStorage: [{ name: 'token', value: 'carol' }] };
    expect(await saved()).toEqual({ cookies: [], origins: [other] });
    const whole = await saved({ session: 'desk' });
    expect(whole.cookies).toMatchObject([{ name: 'sid', value: 'alice' }]);
    expect(whole.origins).toEqual([other, expect.objectContaining({ origin: yard.site.url })]);
  });

  test('in a file are not replaced by nothing', async () => {
    const output = stateOf('kept.json', 'alice');
    expect((await yard.call('state save', { output }, { isolated: true })).refusal.code).toBe('not_found');
    expect(fs.readFileSync(output, 'utf8')).toContain('alice');
  });
});
