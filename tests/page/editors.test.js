import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

/** Each sets `read`, which gives the text of the library's own model. */
const APPS = {
  monaco: `import * as monaco from 'monaco-editor';
    self.MonacoEnvironment = { getWorker: () => new Worker('data:text/javascript,') };
    const editor = monaco.editor.create($('app'), { value: 'old {\\n  text\\n}', language: 'cpp' });
    window.read = () => editor.getValue();`,
  codemirror: `import { basicSetup, EditorView } from 'codemirror';
    import { javascript } from '@codemirror/lang-javascript';
    const view = new EditorView({ doc: 'old {\\n  text\\n}', extensions: [basicSetup, javascript()], parent: $('app') });
    window.read = () => view.state.doc.toString();`,
  prosemirror: `import { baseKeymap } from 'prosemirror-commands';
    import { keymap } from 'prosemirror-keymap';
    import { schema } from 'prosemirror-schema-basic';
    import { EditorState } from 'prosemirror-state';
    import { EditorView } from 'prosemirror-view';
    import 'prosemirror-view/style/prosemirror.css';
    const doc = schema.node('doc', null, ['old', 'text'].map((text) => schema.node('paragraph', null, schema.text(text))));
    const view = new EditorView($('app'), { state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }) });
    window.read = () => view.state.doc.textBetween(0, view.state.doc.content.size, '\\n', '\\n');`,
  react: `import { createElement as h, useState } from 'react';
    import { createRoot } from 'react-dom/client';
    function Form() {
      const [state, set] = useState({ text: 'old', date: '', range: '1', color: '#000000', size: 'S', on: false });
      window.read = () => state;
      const bind = (name) => ({ 'aria-label': name, value: state[name], onChange: (e) => set({ ...state, [name]: e.target.value }) });
      return h('div', null, ['text', 'date', 'range', 'color'].map((type) => h('input', { key: type, type, ...bind(type) })),
        h('select', bind('size'), h('option', null, 'S'), h('option', null, 'L')),
        h('input', { 'aria-label': 'frozen', value: 'fixed', onChange() {} }),
        h('span', { onClick: () => set({ ...state, on: true }) }, 'Turn on'));
    }
    createRoot($('app')).render(h(Form));`,
};

const built = fs.mkdtempSync(path.join(os.tmpdir(), 'tabyard-editors-'));
const yard = useYard({ folders: { built } });
const read = async () => (await yard.must('eval', { code: 'read()' })).value;

beforeAll(() => {
  for (const [name, contents] of Object.entries(APPS)) {
    const stdin = { contents, resolveDir: import.meta.dirname };
    buildSync({
      stdin,
      bundle: true,
      outfile: path.join(built, `${name}.js`),
      loader: { '.ttf': 'empty' },
      logLevel: 'error',
    });
  }
});
afterAll(() => fs.rmSync(built, { recursive: true }));

async function openApp(name) {
  await yard.open(
    `<link rel=stylesheet href=/built/${name}.css><ul><li id=app style="height:300px"></ul><script src=/built/${name}.js></script>`,
  );
  await yard.must('wait', { text: name === 'react' ? 'Turn on' : 'old' });
  return (await yard.must('snapshot')).text;
}

describe.each(['monaco', 'codemirror'])('%s', (name) => {
  test('is one field, with its text as it is', async () => {
    const text = await openApp(name);
    expect(text.match(/\[ref=/g)).toHaveLength(1);
    expect(text).toContain(String.raw`: "old {\n  text\n}"`);
  });

  test('is filled exactly, with code, with more than it draws, and with nothing', async () => {
    const target = refOf(await openApp(name), 'textbox');
    const code = 'function f(a) {\n  if (a) {\n\treturn ["ü", `🙂`];\n  }\n}\n';
    for (const text of [code, code.repeat(200), '']) {
      await yard.must('fill', { target, text });
      expect(await read()).toBe(text);
      const { value, partial } = await yard.must('get value', { target });
      if (text.length > code.length) expect([value, partial]).toEqual([expect.stringContaining('… (more lines'), true]);
      else expect(partial).toBeUndefined();
    }
  });
});

test('an editor that pastes late, and gives the paste up at any key, is filled', async () => {
  const { text } =
    await yard.open(`<div class=ace_editor><textarea id=keys></textarea><div class=ace_line id=line>old</div></div>
    <script>
      let pasting;
      $('keys').onkeydown = () => clearTimeout(pasting);
      $('keys').onpaste = ({ clipboardData }) => {
        const text = clipboardData.getData('text/plain');
        pasting = setTimeout(() => ($('line').textContent = text), 200);
      };
      read = () => $('line').textContent;
    </script>`);
  await yard.must('fill', { target: refOf(text, 'textbox'), text: 'new' });
  expect(await read()).toBe('new');
});

test('ProseMirror is filled, typed into and cleared', async () => {
  const target = refOf(await openApp('prosemirror'), 'textbox');
  await yard.must('fill', { target, text: 'Dear Zoë,\nsee you 🙂' });
  await yard.must('type', { target, text: ' soon' });
  expect(await read()).toBe('Dear Zoë,\nsee you 🙂 soon');
  await yard.must('fill', { target, text: '' });
  expect(await read()).toBe('');
});

test('React’s state follows every kind of field, and its handlers are seen', async () => {
  const text = await openApp('react');
  const wanted = { text: 'new', date: '2027-03-04', range: '70', color: '#1a73e8', size: 'L' };
  await yard.must('fill-form', {
    pairs: Object.entries(wanted).flatMap(([name, value]) => [refOf(text, `"${name}"`), value]),
  });
  await yard.must('click', { target: refOf(text, 'clickable "Turn on"') });
  expect(await read()).toEqual({ ...wanted, on: true });
  expect((await yard.call('fill', { target: refOf(text, 'frozen'), text: 'other' })).refusal.code).toBe(
    'value_mismatch',
  );
});
