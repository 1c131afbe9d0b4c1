// What is asked of each kind of widget, and the helpers that the sets are written with.

/** Long enough that the wanted options start out of view, or are not rendered at all. */
export const FRUITS = [
  'Apple',
  ...Array.from({ length: 60 }, (_, index) => `Berry ${index + 1}`),
  'Mango tart',
  'Mango',
  'Pear',
];
export const OPTIONS = FRUITS.map((fruit) => `<option>${fruit}</option>`).join('');
/** The same with one chosen already, which has to go. */
export const OPTIONS_WITH_ONE = OPTIONS.replace('<option>Berry 2<', '<option selected>Berry 2<');
export const READ_LIST = 'window.read = () => [...w.selectedOptions].map((option) => option.value).sort()';

const select = (values, wanted = values.join()) => ({ command: 'select', args: { values }, wanted });
const fill = (text, wanted = text, role = undefined) => ({ command: 'fill', args: { text }, wanted, role });

/** A job: the command, and the state that the app must then hold. */
export const JOBS = {
  one: select(['Mango']),
  many: select(['Apple', 'Pear']),
  tags: select(['Kiwi', 'Lime']),
  path: select(['Asia > Japan > Kyoto'], 'Asia,Japan,Kyoto'),
  date: fill('2031-03-14'),
  birthday: fill('1987-06-05'),
  time: fill('14:30'),
  moment: fill('2031-03-14T14:30', '2031-03-14 14:30'),
  range: fill('2031-03-14/2031-04-02', '2031-03-14,2031-04-02'),
  slider: fill('70', '70', 'slider'),
  rating: fill('4', '4', 'slider|radiogroup|radio'),
  number: fill('1250'),
  phone: fill('5550104477'),
  code: fill('830412'),
  cell: fill('Bergen'),
  on: { command: 'check', args: {}, wanted: 'true', role: 'switch|checkbox' },
};

/** A library's widgets. `make` turns what is given for each job into the page's parts. */
export const each = (library, make, jobs) =>
  Object.entries(jobs).map(([job, part]) => ({ library, job, ...make(part) }));

/** For a library that is loaded by script tags: `[html, script]`. */
export const plain =
  (...files) =>
  ([html, script, more]) => ({ files, html, script, ...more });

/** For a React library: an element, in which `v` and `set` are the app's state, with its first value and how it is read. */
export const react =
  (imports) =>
  ([element, start = 'null', shown = 'v', more = {}]) => ({
    module: `import { useState } from 'react'; import { createRoot } from 'react-dom/client'; ${imports}
    function App() { const [v, set] = useState(${start}); window.read = () => (v ? ${shown} : v ?? ''); return ${element} }
    createRoot(app).render(<App />)`,
    ...more,
  });

/** For a Vue library: a template with `v-model=v`, its first value, and how it is read. */
export const vue =
  (files, use) =>
  ([template, start = 'null', shown = 'v', more = {}]) => ({
    files: ['vue/dist/vue.global.prod.js', ...files],
    script: `const vm = Vue.createApp({ data: () => ({ v: ${start}, fruits, items: fruits.map((value) => ({ value, label: value })), places: ${PLACES} }), template: \`${template}\` })${use}.mount('#app');
    read = () => { const { v } = vm; return v ? ${shown} : v ?? '' }`,
    ...more,
  });

const place = (value, ...children) => ({ value, label: value, ...(children.length > 0 && { children }) });
export const PLACES = JSON.stringify([
  place('Europe', place('Norway', place('Oslo'))),
  place('Asia', place('China', place('Xian')), place('Japan', place('Tokyo'), place('Kyoto'))),
]);
export const ITEMS = 'fruits.map((value) => ({ value, label: value }))';
/** A Date as its local day. */
export const dayOf = (date) => `new Date(${date}).toLocaleDateString('sv')`;
