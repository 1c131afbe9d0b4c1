// Twenty more widgets of libraries that the model had not met when this set was first run.
import { dayOf, each, ITEMS, OPTIONS_WITH_ONE, PLACES, plain, READ_LIST, react, vue } from '../jobs.mjs';

// biome-ignore format: a list of words
export const packages = [
  'react@18.3.1', 'react-dom@18.3.1', 'vue@3.5.13', 'jquery@3.7.1', 'moment@2.30.1', 'primereact@10.9.1', 'rsuite@5.76.3',
  '@shoelace-style/shoelace@2.19.1', '@headlessui/react@2.2.0', '@radix-ui/react-select@2.1.4',
  '@radix-ui/react-slider@1.2.2', 'vue-multiselect@3.1.0', 'pikaday@1.8.2', 'daterangepicker@3.1.0',
  '@selectize/selectize@0.15.2', 'tabulator-tables@6.3.0', '@arco-design/web-vue@2.56.3', 'react-number-format@5.4.3',
];

const JQUERY = 'jquery/dist/jquery.min.js';
const SORTED = '[...v].sort()';
const PRIME = 'value={v} onChange={(e) => set(e.value)}';
const primeParts = ['Dropdown', 'MultiSelect', 'Calendar', 'Chips'];
const shoelace = ([html, name]) => ({
  html,
  module: `import '@shoelace-style/shoelace/dist/themes/light.css'; import '@shoelace-style/shoelace/dist/components/${name}/${name}.js';
    import '@shoelace-style/shoelace/dist/components/option/option.js';
    w.insertAdjacentHTML('beforeend', '${name}' === 'select' ? fruits.map((f) => '<sl-option value=' + f.replace(' ', '_') + '>' + f + '</sl-option>').join('') : '');
    window.read = () => [w.value].flat().sort()`,
});

export const widgets = [
  ...each(
    'PrimeReact',
    react(
      `import 'primereact/resources/themes/saga-blue/theme.css'; ${primeParts.map((name) => `import { ${name} } from 'primereact/${name.toLowerCase()}';`).join('')}`,
    ),
    {
      one: [`<Dropdown ${PRIME} options={fruits} placeholder="Fruit" virtualScrollerOptions={{ itemSize: 38 }} />`],
      many: [`<MultiSelect ${PRIME} options={fruits} filter display="chip" />`, `['Berry 2']`, SORTED],
      date: [`<Calendar ${PRIME} />`, 'null', dayOf('v')],
    },
  ),
  ...each('React Suite', react(`import * as R from 'rsuite'; import 'rsuite/dist/rsuite.min.css';`), {
    many: [`<R.CheckPicker style={{ width: 300 }} data={${ITEMS}} value={v} onChange={set} />`, `['Berry 2']`, SORTED],
    date: ['<R.DatePicker value={v} onChange={set} />', 'null', dayOf('v')],
    path: [`<R.Cascader style={{ width: 300 }} data={${PLACES}} onChange={set} />`, 'null', 'v', { wanted: 'Kyoto' }],
  }),
  ...each('Shoelace', shoelace, {
    many: ['<sl-select id=w label=Fruit multiple value=Berry_2></sl-select>', 'select'],
    rating: ['<sl-rating id=w label=Stars></sl-rating>', 'rating'],
  }),
  ...each('Headless UI', react(`import * as H from '@headlessui/react';`), {
    one: [
      `<H.Listbox value={v} onChange={set}><H.ListboxButton>{v ?? 'Choose'}</H.ListboxButton><H.ListboxOptions anchor="bottom start" style={{ background: 'white' }}>{fruits.map((f) => <H.ListboxOption key={f} value={f}>{f}</H.ListboxOption>)}</H.ListboxOptions></H.Listbox>`,
    ],
  }),
  ...each('Radix', react(`import * as S from '@radix-ui/react-select'; import * as L from '@radix-ui/react-slider';`), {
    one: [
      `<S.Root onValueChange={set}><S.Trigger><S.Value placeholder="Choose" /></S.Trigger><S.Portal><S.Content style={{ background: 'white' }}><S.Viewport>{fruits.map((f) => <S.Item key={f} value={f}><S.ItemText>{f}</S.ItemText></S.Item>)}</S.Viewport></S.Content></S.Portal></S.Root>`,
    ],
    slider: [
      `<L.Root defaultValue={[10]} onValueCommit={set} style={{ position: 'relative', display: 'flex', height: 20 }}><L.Track style={{ flex: 1, background: '#ccc' }} /><L.Thumb style={{ display: 'block', width: 20, height: 20, background: 'red' }} /></L.Root>`,
    ],
  }),
  ...each(
    'Arco',
    vue(['@arco-design/web-vue/dist/arco.min.css', '@arco-design/web-vue/dist/arco-vue.min.js'], '.use(ArcoVue)'),
    {
      one: ['<a-select v-model=v :options=fruits placeholder=Choose />', `''`],
      range: ['<a-range-picker v-model=v />', '[]'],
      tags: ['<a-input-tag v-model=v />', `['Old']`],
    },
  ),
  ...each(
    'vue-multiselect',
    vue(
      ['vue-multiselect/dist/vue-multiselect.css', 'vue-multiselect/dist/vue-multiselect.umd.min.js'],
      `.component('multi-select', window['vue-multiselect'].default)`,
    ),
    {
      many: ['<multi-select v-model=v :options=fruits :multiple=true />', `['Berry 2']`, SORTED],
    },
  ),
  ...each('Pikaday', plain('pikaday/css/pikaday.css', 'pikaday/pikaday.js'), {
    birthday: ['<input id=w>', `new Pikaday({ field: w, onSelect: (date) => state = ${dayOf('date')} })`],
  }),
  ...each(
    'Date Range Picker',
    plain('daterangepicker/daterangepicker.css', JQUERY, 'moment/moment.js', 'daterangepicker/daterangepicker.js'),
    {
      range: [
        '<input id=w style="width:300px">',
        `jQuery(w).daterangepicker({}, (...ends) => state = ends.slice(0, 2).map((end) => end.format('YYYY-MM-DD')))`,
      ],
    },
  ),
  ...each(
    'Selectize',
    plain(
      '@selectize/selectize/dist/css/selectize.default.css',
      JQUERY,
      '@selectize/selectize/dist/js/selectize.min.js',
    ),
    {
      many: [`<select id=w multiple>${OPTIONS_WITH_ONE}</select>`, `jQuery(w).selectize(); ${READ_LIST}`],
    },
  ),
  ...each(
    'Tabulator',
    plain('tabulator-tables/dist/css/tabulator.min.css', 'tabulator-tables/dist/js/tabulator.min.js'),
    {
      cell: [
        '<div id=w></div>',
        `const table = new Tabulator(w, { data: [{ city: 'Oslo' }, { city: 'Rome' }], columns: [{ title: 'City', field: 'city', editor: 'input', width: 200 }] }); read = () => table.getData()[0].city`,
        { target: 'text=Oslo' },
      ],
    },
  ),
  ...each('react-number-format', react(`import { NumericFormat } from 'react-number-format';`), {
    number: [
      '<NumericFormat prefix="$ " thousandSeparator defaultValue={7} onValueChange={({ value }) => set(value)} />',
    ],
  }),
];
