import { describe, expect, test } from 'vitest';
import { refOf } from '../support/yard.js';
import { usePrograms } from './programs.js';

const yard = usePrograms({ oneTab: true });
/** One runner serves all of these tests. */
const warm = { session: 'warm' };
const open = async (html) => (await yard.open(html, warm)).text;
const value = (code) => yard.value(code, warm);

describe('a ref', () => {
  test('names its element in every way to write one, in frames and in closed shadow roots', async () => {
    yard.site.route('/far', `<p>Row <button onclick="log('far')">Far</button></p><input aria-label="Code">`);
    const text = await open(`<ul aria-label="Fruit"><li>Apple <button onclick="log('near')">Near</button></ul>
      <iframe title="Other" src="OTHER_SITE/far"></iframe><div id="host"></div>
      <script>$('host').attachShadow({ mode: 'closed' }).innerHTML = '<button onclick="log(\\'shut\\')">Shut</button>'</script>`);
    const { text: snapshot } = await yard.must('snapshot', {}, warm);
    const [near, far, shut, code, frame] = ['Near', 'Far', 'Shut', 'Code', 'iframe'].map((name) =>
      refOf(snapshot, name),
    );
    const facts = await value(`
      await page.getByRef('${near}').click();
      await page.locator('aria-ref=${far}').click();
      await page.getByRef('${shut}').click();
      await page.fill('aria-ref=${code}', 'abc');
      return [
        await page.getByRef('${code}').describe('the code').inputValue(),
        await page.getByRef('${far}').locator('..').filter({ has: page.getByRole('button') }).textContent(),
        await page.getByRef('${far}').allTextContents(),
        await Promise.all((await page.getByRef('${far}').all()).map((one) => one.textContent())),
        await page.getByRef('${frame}').contentFrame().getByRole('button').textContent(),
        await page.locator('li', { has: page.getByRef('${near}') }).textContent(),
        await page.locator('ul >> aria-ref=${near}').count(),
        await page.locator('#host >> aria-ref=${near}').count(),
      ]`);
    expect(facts).toEqual(['abc', 'Row Far', ['Far'], ['Far'], 'Far', 'Apple Near', 1, 0]);
    expect((await yard.site.logged(3)).sort()).toEqual(['far', 'near', 'shut']);
    expect(refOf(text, 'Near')).toBe(near);
  });

  test('is refused once its row shows another record, even through a locator made before', async () => {
    const text = await open(`<table>
      <tr><td id="a">SO-1</td><td><button onclick="log($('a').textContent)">Send</button></tr>
      <tr><td id="b">SO-2</td><td><button>Hold</button></tr></table>`);
    const send = refOf(text, 'Send');
    const { refusal } = await yard.run(
      `const send = page.getByRef('${send}');
      await send.click();
      await page.evaluate("$('a').textContent = 'SO-7'");
      await send.waitFor({ state: 'hidden' });
      state.presence = [await send.count(), await send.isVisible()];
      await send.click()`,
      warm,
    );
    expect(refusal).toMatchObject({ code: 'ref_stale', message: expect.stringMatching(/^line 6: .*SO-1.*SO-7/) });
    expect(await value("await page.evaluate('log(0)'); return state.presence")).toEqual([0, false]);
    expect(await yard.site.logged(2)).toEqual(['SO-1', 0]);
  });

  test.for([
    ['e999999', 'not_found'],
    ['Save', 'invalid_arguments'],
  ])('such as %s is refused as %s', async ([ref, code]) => {
    expect((await yard.run(`await page.getByRef('${ref}').click()`, warm)).refusal.code).toBe(code);
  });

  test('from a program’s snapshot is the same as from a command’s, and commands take it', async () => {
    await open(
      '<nav><a href="/">Home</a></nav><form><input aria-label="Name"><button type="button" onclick="log(1)">Save</button></form>',
    );
    const [whole, part] = await value(
      "return [await page.ariaSnapshot({ mode: 'ai' }), await page.locator('form').ariaSnapshot({ mode: 'ai' })]",
    );
    expect(whole).toBe((await yard.must('snapshot', {}, { ...warm, budget: 0 })).text);
    expect(part).not.toContain('Home');
    await yard.must('click', { target: refOf(part, 'Save') }, warm);
    expect(await yard.site.logged(1)).toEqual([1]);
  });
});

describe('tabyard', () => {
  test('observe sums up tabs, frames and focus, within maxChars', async () => {
    const inner = yard.site.route('/inner', '<input aria-label="PIN" type="password" value="918273">');
    await open(`<title>Outer</title><iframe name="pay" src="/inner"></iframe>${'<p>Some words</p>'.repeat(300)}`);
    const [seen, brief] = await value(`await page.frameLocator('iframe').locator('input').click();
      return [await tabyard.observe(), await tabyard.observe({ frames: false, maxChars: 200 })]`);
    expect(seen).toMatchObject({
      tabs: [{ id: 't1', title: 'Outer', current: true }],
      frames: [{ name: 'pay', url: inner }],
      focus: 'textbox "PIN"',
    });
    expect(JSON.stringify(seen)).not.toContain('918273');
    expect(seen.snapshot).toContain('Some words');
    expect(brief.frames).toBeUndefined();
    expect(brief.snapshot.length).toBeLessThanOrEqual(200);
  });

  test('triggerAndObserve tells a change, a new tab, a navigation and nothing apart', async () => {
    const next = yard.site.route('/next', '<title>Next</title><h1>Arrived</h1>');
    await open(`<button id="idle">Idle</button>
      <button id="load" onclick="fetch('/slow?ms=100').then(() => document.body.append('Loaded'))">Load</button>
      <a id="tab" href="/next" target="_blank">Tab</a> <a id="go" href="/next">Go</a>`);
    const effects = await value(`const effects = [];
      await page.evaluate("document.body.append('Before')");
      await tabyard.triggerAndObserve(() => { throw new Error('no') }).catch((error) => effects.push(error.message));
      for (const id of ['idle', 'load', 'tab', 'go']) {
        const { popup, ...effect } = await tabyard.triggerAndObserve(() => page.click('#' + id));
        effects.push({ ...effect, popup: await popup?.title() });
        await popup?.close();
      }
      return effects`);
    expect(effects).toMatchObject([
      'no',
      { navigated: false, changed: false },
      { navigated: false, changed: true, text: expect.stringContaining('Loaded') },
      { navigated: false, popup: 'Next' },
      { navigated: true, url: next, text: expect.stringContaining('Arrived') },
    ]);
  });
});
