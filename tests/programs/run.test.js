import fs from 'node:fs';
import path from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { connectMcp } from '../support/mcp.js';
import { isAlive, usePrograms } from './programs.js';

const yard = usePrograms({ env: { SOME_API_KEY: 'not-for-programs' } });
/** For the tests that neither end a runner nor mind what it holds, since each start takes half a second. */
const warm = { session: 'warm' };

describe('a program', () => {
  test.for([
    ['a body', 'const a = await Promise.resolve(2); return a * 3', 6],
    ['a function of the page', '// first\nasync (page) => page.url().length > 0;', true],
    [
      'a function of the whole scope',
      'async ({ context, state }) => [context.pages().length, typeof state]',
      [1, 'object'],
    ],
    ['a named function', 'async function main(page) { return typeof page.goto }', 'function'],
    ['an expression', 'await page.evaluate(() => 7)', 7],
    ['a function that calls itself', '(async () => { await page.title(); return 8 })();', 8],
    ['a body that declares the names it is given', 'const page = 1, state = 2; return page + state', 3],
    ['a body that imports', "return (await import('node:path')).basename('/a/b')", 'b'],
    [
      'one that returns what JSON lacks',
      'const a = { m: new Map([[1, new Set([2n])]]) }; a.a = a; return a',
      { m: { 1: ['2'] }, a: '[circular]' },
    ],
    ['one that returns an object twice', 'const a = {}; return [a, { a }]', [{}, { a: {} }]],
    [
      'one that returns Playwright’s objects',
      "return [page.getByText('a'), Buffer.alloc(3)]",
      ["[getByText('a')]", '[3 bytes]'],
    ],
  ])('may be %s', async ([, code, value]) => {
    expect(await yard.value(code, warm)).toEqual(value);
  });

  test('comes from a file or from standard input, and must not be empty', async () => {
    yard.home.write('two.js', '#!/usr/bin/env -S tabyard run\nreturn 2');
    const cli = (args, input) => yard.cli(['--session', 'warm', 'run', ...args], { input });
    expect((await cli(['two.js'])).stdout).toBe('2\n');
    expect((await cli([], 'return 3')).stdout).toBe('3\n');
    expect(await cli([], ' \n')).toMatchObject({ status: 2, stderr: expect.stringContaining('empty') });
    expect((await cli(['missing.js'])).stderr).toContain('missing.js');
  });

  test('has none of the daemon’s environment, no other files than its session’s, and starts nothing', async () => {
    const outside = yard.home.write('private.txt', 'private');
    const code = `const fs = require('fs');
      const refusal = (attempt) => { try { attempt() } catch (error) { return error.code } };
      fs.writeFileSync('own.txt', 'own');
      return [
        Object.keys(process.env).filter((name) => /KEY|TABYARD|PATH/.test(name)),
        fs.readFileSync('own.txt', 'utf8'),
        refusal(() => fs.readFileSync(${JSON.stringify(outside)})),
        refusal(() => fs.writeFileSync('../other.txt', '')),
        refusal(() => require('child_process').execFileSync(process.execPath, ['-v'])),
        refusal(() => new (require('worker_threads').Worker)('', { eval: true })),
      ]`;
    expect(await yard.value(code, warm)).toEqual([[], 'own', ...Array(4).fill('ERR_ACCESS_DENIED')]);
  });

  test('that forgets to await its actions is waited for, and one that fails is not outlived by them', async () => {
    await yard.open(`<button onclick="log('a')">A</button><button disabled onclick="log('b')">B</button>`, warm);
    const forgetful = "[1].forEach(async () => { await page.click('text=A'); await page.click('text=A') })";
    expect((await yard.run(`${forgetful}; return`, warm)).text).toBe('done after 2 actions, with nothing returned');
    const { refusal } = await yard.run(
      "await Promise.all([page.click('text=B'), page.title().then(() => null.x)])",
      warm,
    );
    expect(refusal.message).toContain('stopped for good');
    await yard.value(
      "await page.evaluate(() => { document.querySelector('[disabled]').disabled = false }); await page.click('text=A')",
      warm,
    );
    expect(await yard.site.logged(3)).toEqual(['a', 'a', 'a']);
  });

  // Playwright's own types say which methods there are, so this fails when an upgrade adds one that we miss.
  test('is followed through every asynchronous method of Playwright’s', async () => {
    const types = fs.readFileSync(
      new URL('../../node_modules/playwright-core/types/types.d.ts', import.meta.url),
      'utf8',
    );
    const asyncMethodsOf = (name) => {
      const body = new RegExp(`^export interface ${name} \\{$.*?^\\}`, 'ms').exec(types)[0];
      const methods = body.matchAll(/^ {2}([\w$]+)[<(](?:.*\n(?= {3}|$| {2}\}))*.*\): (\w+).*;$/gm);
      return [...methods]
        .filter(([, method, type]) => type === 'Promise' && method !== 'removeAllListeners')
        .map(([, method]) => method);
    };
    const objects = {
      Page: 'page',
      Frame: 'page.mainFrame()',
      Locator: "page.locator('a')",
      BrowserContext: 'context',
      Mouse: 'page.mouse',
      Keyboard: 'page.keyboard',
      Tracing: 'context.tracing',
      APIRequestContext: 'page.request',
    };
    for (const [name, object] of Object.entries(objects)) {
      const methods = asyncMethodsOf(name);
      expect(methods.length, name).toBeGreaterThan(4);
      const missed = `${JSON.stringify(methods)}.filter((method) => ${object}[method].name !== page.click.name)`;
      expect(await yard.value(missed, warm), name).toEqual([]);
    }
  });

  test('is not failed by what an earlier one left behind', async () => {
    await yard.value(
      'globalThis.late = new Promise((_, reject) => { globalThis.fail = reject }); late.then(() => {})',
      warm,
    );
    const receipt = await yard.run("fail(new Error('late')); await page.title(); return 1", warm);
    expect(receipt).toMatchObject({ ok: true, text: '1\nlog:\n  uncaught late' });
  });
});

describe('its receipt', () => {
  test('has the value, the log and where the page has gone', async () => {
    const url = yard.site.page('<title>There</title>');
    const { text } = await yard.run(`console.log('at', { n: 1 }); await page.goto('${url}'); return 'ok'`, warm);
    expect(text).toBe(`"ok"\nlog:\n  at { n: 1 }\npage t1 "There" ${url}`);
  });

  test('keeps page text from passing for its own lines', async () => {
    const forged = JSON.stringify('a\nrefused (denied): b\r! c\u2028next: d');
    for (const code of [
      `console.log(${forged}); return ${forged}`,
      `return [${forged}]`,
      `throw new Error(${forged})`,
    ]) {
      expect((await yard.run(code, warm)).text).not.toMatch(/^(refused \(denied|! c|next: d)/m);
    }
  });

  test('puts a large value and a long log in files, within the budget', async () => {
    const code = `for (let i = 0; i < 5000; i++) console.log('line', i);
      return Array.from({ length: 5000 }, (_, id) => ({ id }))`;
    const { text, value, files } = await yard.run(code, warm);
    expect(encode(text).length).toBeLessThan(1000);
    expect(text).toMatch(/^\[\{"id":0\}.*\n… all 5000 items are in .*result\.json.*\n {2}line 4999$/s);
    expect(JSON.parse(fs.readFileSync(files[0], 'utf8'))).toEqual(value);
    expect(value).toHaveLength(5000);
    expect(fs.readFileSync(files[1], 'utf8').trimEnd().split('\n')).toHaveLength(5000);
  });

  test('of a failure has the line, the steps before it, the log, the page and what to try', async () => {
    await yard.open('<title>Form</title><input aria-label="Name"><button disabled>Save</button>', warm);
    const code = `await page.getByLabel('Name').fill('Ada'); await page.evaluate('1');
      console.log('filled');
      await page.getByRole('button').click({ timeout: 1000 });`;
    const { refusal, text } = await yard.run(code, warm);
    expect(refusal).toMatchObject({ code: 'script_error', message: 'line 3: locator.click: Timeout 1000ms exceeded.' });
    expect(refusal.next).toContain('only what is left');
    expect(text).toContain("> 3 | await page.getByRole('button').click");
    expect(text).toContain(
      "done before it: 1 action, and 1 evaluation in the page\n  getByLabel('Name').fill() (line 1)",
    );
    expect(text).toMatch(/log:\n {2}filled\npage t1 "Form".*button "Save" \[ref=e\d+\] \[disabled\]/s);
  });

  test.for([
    ['a syntax error', 'const a = 1;\nconst = 2', /^line 2: SyntaxError/, /function body/],
    ['an unclosed block', 'if (true) {\n', /^line 1: SyntaxError/, /function body/],
    ['an error in an inner function', 'const f = () => {\n  null.x };\nf()', /^line 2: TypeError/, /mend/],
    ['page code outside the page', 'document.title', /^line 1: ReferenceError/, /page\.evaluate/],
    ['a thrown value', 'throw { code: 7 }', /^threw \{ code: 7 \}/, /mend/],
    ['a state that is no JSON', 'state.seen = new Set()', /"seen" holds a Set/, /globalThis/],
  ])('names %s', async ([, code, message, next]) => {
    const { refusal } = await yard.run(code, warm);
    expect(refusal).toEqual({
      code: 'script_error',
      sent: true,
      message: expect.stringMatching(message),
      next: expect.stringMatching(next),
    });
  });

  test('over MCP carries screenshots, none over 2,000 pixels a side, under both of the tool’s names', async () => {
    const mcp = await connectMcp(yard.home);
    await yard.open('<body style="margin:0;height:5000px;overflow:hidden">Tall', warm);
    const code =
      "async (page) => { await page.screenshot(); await page.screenshot({ path: 'tall.png', fullPage: true }) }";
    const { content, text } = await mcp.call('browser_run_code_unsafe', { code, ...warm });
    expect(content.filter(({ type }) => type === 'image').map(({ mimeType }) => mimeType)).toEqual([
      'image/png',
      'image/jpeg',
    ]);
    expect(text).toMatch(/wrote .*tall\.png \(1280x5000, .*image 1280x800: .*screenshot\.png\nimage 512x2000: /s);
    expect(fs.existsSync(/wrote (.*) \(/.exec(text)[1])).toBe(true);
    expect((await mcp.call('browser_run_code', { code: 'return 5', ...warm })).text).toBe('5');
  });

  test('lists the files that it wrote outside the session’s folder', async () => {
    const file = path.join(yard.home.dir, 'out', 'page.pdf');
    const { files } = await yard.must('run', { code: `await page.pdf({ path: ${JSON.stringify(file)} })` }, warm);
    expect(files).toEqual([file]);
    expect(fs.readFileSync(file, 'latin1')).toMatch(/^%PDF/);
  });
});

describe('the runner', () => {
  test('keeps globals and state through a failure, and state alone through its own end', async () => {
    await yard.run("globalThis.kept = 1; state.a = 1; throw new Error('no')");
    expect(await yard.value('return [kept, state]')).toEqual([1, { a: 1 }]);
    expect((await yard.run('state = { b: 2 }; await page.title(); process.exit(3)')).refusal.message).toContain(
      'status 3',
    );
    const [kept, state, pid] = await yard.value('return [typeof kept, state, process.pid]');
    expect([kept, state]).toEqual(['undefined', { b: 2 }]);
    await yard.must('session end');
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(await yard.value('return state')).toEqual({});
  });

  test('of an endless loop is ended at the deadline, while other sessions go on', async () => {
    await yard.open('<button onclick="log(1)">Go</button>');
    const pid = await yard.value('return process.pid');
    const looping = yard.run("state.n = 1; await page.click('button'); console.log('in'); for (;;) {}", {
      timeout: 3000,
    });
    await yard.site.logged(1);
    expect(await yard.value('return 1', warm)).toBe(1);
    const { refusal, text, tab } = await looping;
    expect(refusal).toMatchObject({
      code: 'timeout',
      message: expect.stringContaining('Its last call was page.click("button")'),
    });
    expect(text).toMatch(/done before it: 1 action.*log:\n {2}in/s);
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(await yard.value('return [state.n, page.url()]')).toEqual([1, tab.url]);
  });

  test.for([
    ['objects', 'const all = []; for (;;) all.push(new Array(1e6).fill(0.5))'],
    ['buffers', 'const all = []; for (;;) all.push(Buffer.alloc(2 ** 24, 1))'],
  ])('that allocates %s without end is ended alone', async ([, code]) => {
    const pid = await yard.value('return process.pid', warm);
    expect((await yard.run(code)).refusal).toMatchObject({
      code: 'too_large',
      message: expect.stringContaining('MB of memory'),
    });
    expect(await yard.value('return process.pid', warm)).toBe(pid);
  });

  test('of a cancelled program sends nothing more, and leaves no route behind', async () => {
    await yard.open('<button onclick="this.value++; log(1)" value="0">Go</button>');
    const cancel = new AbortController();
    const code = "await page.route('**/slow*', () => {}); globalThis.old = 1; for (;;) await page.click('button')";
    const running = yard.run(code, { signal: cancel.signal, requestId: 'clicks' });
    await yard.site.logged(2);
    cancel.abort();
    await running.catch(() => {});
    expect((await yard.call('receipt', { id: 'clicks' })).text).toMatch(/cancelled.*done before it: \d+ action/s);
    const count = "page.evaluate(() => fetch('/slow?ms=0').then(() => document.querySelector('button').value))";
    const { value: before } = await yard.must('eval', { code: "document.querySelector('button').value" });
    expect(await yard.value(`return [typeof old, await ${count}]`)).toEqual(['undefined', before]);
  });

  test('that is idle is ended, and its state kept', async () => {
    await yard.cli(['config', 'set', 'programs.idleMinutes', '0.001']);
    const pid = await yard
      .value('state.n = 1; return process.pid')
      .finally(() => yard.cli(['config', 'unset', 'programs.idleMinutes']));
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(await yard.value('return state.n')).toBe(1);
  });

  test('that is stuck between programs is replaced', async () => {
    await yard.open('');
    const code = `state.n = 1;
      await page.route('**/trigger', () => { require('fs').writeFileSync('stuck', ''); for (;;) {} });
      return process.cwd()`;
    const folder = await yard.value(code);
    await yard.must('eval', { code: "void fetch('/trigger')" });
    await expect.poll(() => fs.existsSync(path.join(folder, 'stuck'))).toBe(true);
    expect(await yard.run('return state.n')).toMatchObject({
      value: 1,
      text: expect.stringContaining('never yielded'),
    });
  });

  test('goes on when its client has gone, and the receipt can be fetched', async () => {
    const reached = new Promise((resolve) => yard.site.route('/gate', (_, response) => resolve(response)));
    const client = yard.cli(['run', '--request-id', 'left'], {
      input: `await page.goto('${yard.site.url}/gate'); return page.title()`,
    });
    const response = await reached;
    client.child.kill('SIGKILL');
    await client;
    response.writeHead(200, { 'content-type': 'text/html' }).end('<title>Through</title>');
    expect(await yard.call('receipt', { id: 'left' })).toMatchObject({ ok: true, value: 'Through' });
  });

  test('ends with a daemon that is killed, even in a loop; the next one has the state and the tab', async () => {
    const { tab } = await yard.open('<button onclick="log(1)">Go</button>');
    const pid = await yard.value("state.step = 4; await page.route('**/slow*', () => {}); return process.pid");
    const { daemon } = (await yard.must('status')).value;
    // The route holds every request until the runner lets it go, which one in a loop no longer does.
    const looping = yard.cli(['run'], {
      input: `await Promise.all([page.waitForResponse('**/log'), page.click('button')]);
        require('fs').writeFileSync('looping', ''); for (;;) {}`,
    });
    await yard.site.logged(1);
    const mark = path.join(yard.home.env.TABYARD_HOME, 'profiles/default/files', yard.session, 'looping');
    await expect.poll(() => fs.existsSync(mark)).toBe(true);
    process.kill(daemon.pid, 'SIGKILL');
    await looping;
    await expect.poll(() => isAlive(pid)).toBe(false);
    const code =
      "return [state, page.url(), await page.evaluate(() => fetch('/slow?ms=0').then((answer) => answer.text()))]";
    expect(await yard.value(code)).toEqual([{ step: 4 }, tab.url, 'ok']);
  });
});
