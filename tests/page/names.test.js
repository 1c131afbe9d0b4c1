import path from 'node:path';
import { expect, test } from 'vitest';
import { chromeControls, missingFrom } from '../support/oracle.js';
import { usePlaywright } from '../support/playwright.js';
import { useYard } from '../support/yard.js';

const admin = path.resolve(import.meta.dirname, '../../node_modules/startbootstrap-sb-admin-2');
const yard = useYard({ folders: { admin } });
const withPage = usePlaywright();

async function compare(url) {
  await yard.must('open', { url });
  const { text } = await yard.must('snapshot', {}, { budget: 0 });
  const controls = await withPage(url, chromeControls);
  return { controls, missing: missingFrom(text, controls) };
}

test('every way of naming a control agrees with Chrome', async () => {
  const { controls, missing } = await compare(
    yard.site.page(`
    <style>.before::before { content: "Go " } .alt::after { content: "→" / " onward" } .up { text-transform: uppercase }</style>
    <button>Plain</button> <button aria-label="Labelled">x</button> <button title="Titled"></button>
    <span id=a>First</span><span id=b hidden>second</span><button aria-labelledby="a b">x</button>
    <button id=self aria-labelledby="self a" aria-label="Own">x</button>
    <button class=before>home</button> <button class=alt>Next</button> <button class=up>shout</button>
    <button>In<b>line</b> <div>block</div>end</button> <button>Two<br>lines</button>
    <button><span aria-hidden=true>★</span> Star <span style="display:none">never</span></button>
    <button>Seen<a href=# title="Permalink" style="visibility:hidden">¶</a></button>
    <button><img alt="Picture" width=9 height=9> and text</button> <button><svg width=9 height=9><title>Vector</title></svg></button>
    <a href=#><img alt="Logo" width=9 height=9></a> <a href=# title="Tip">Words</a> <a href=#><h3>Head</h3><p>body</p></a>
    <label for=f1>For</label><input id=f1> <label>Around <input></label> <input placeholder="Hint"> <input title="Title" placeholder="Hint two">
    <label for=f2>One</label><label for=f2>two</label><textarea id=f2></textarea>
    <label><input type=checkbox> Repeat <input value=3 aria-label=times> times</label>
    <label><input type=radio> Ship by <select><option>air<option selected>sea</select></label>
    <input type=submit> <input type=reset> <input type=button value="Valued"> <input type=image alt="Imaged" width=9 height=9>
    <input type=search aria-label=Search> <input type=number aria-label=Count> <input type=range aria-label=Volume>
    <input type=email aria-label=Mail> <input type=password aria-label=Secret> <input list=l aria-label=Listed><datalist id=l><option>a</datalist>
    <select aria-label=Single><option>a</select> <select multiple aria-label=Many><option>a</select>
    <div role=switch aria-checked=false>Switch</div> <div role=tablist><div role=tab>Tab</div></div>
    <div role=menu><div role=menuitem>Item</div><div role=menuitemcheckbox aria-checked=true>Ticked</div></div>
    <ul role=tree><li role=treeitem>Branch<ul role=group><li role=treeitem>Leaf</ul></ul>
    <div role="nonsense button">Fallback</div> <button role=presentation>Still a button</button>
    <div role=textbox contenteditable aria-label=Editor></div> <button style="display:contents">Boxless</button>
    <div id=host>Slotted</div><script>$('host').attachShadow({ mode: 'open' }).innerHTML = '<button>Shadow <slot></slot></button>'</script>
    <table><tr><td><a href=#>In a cell</a></table> <svg width=50 height=20><a href=#><text y=15>Drawn</text></a></svg>`),
  );
  expect(controls.length).toBeGreaterThan(45);
  expect(missing).toEqual([]);
});

test.each(['index', 'tables', 'buttons', 'cards', 'register'])(
  'so do the controls of the real page %s',
  async (name) => {
    const { controls, missing } = await compare(`${yard.site.url}/admin/${name}.html`);
    expect(controls.length).toBeGreaterThan(8);
    expect(missing).toEqual([]);
  },
);
