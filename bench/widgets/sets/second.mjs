// Twenty widgets of libraries that the model had not met when this set was first run.
import { dayOf, each, OPTIONS, OPTIONS_WITH_ONE, plain, READ_LIST, react, vue } from '../jobs.mjs';

// biome-ignore format: a list of words
export const packages = [
  'react@18.3.1', 'react-dom@18.3.1', 'vue@3.5.13', 'jquery@3.7.1', 'vuetify@3.7.6', 'quasar@2.17.6', 'naive-ui@2.40.4',
  'slim-select@2.10.0', 'air-datepicker@3.5.3', 'jquery-ui-dist@1.13.3', '@yaireo/tagify@4.32.2', 'inputmask@5.0.9',
  'react-datepicker@7.5.0', '@mantine/core@7.15.2', '@mantine/hooks@7.15.2', 'react-aria-components@1.5.0',
  'chosen-js@1.8.7',
];

const JQUERY = 'jquery/dist/jquery.min.js';
const SORTED = '[...v].sort()';
const mantine = (element) => `<M.MantineProvider>${element}</M.MantineProvider>`;

export const widgets = [
  ...each(
    'Vuetify',
    vue(['vuetify/dist/vuetify.min.css', 'vuetify/dist/vuetify.min.js'], '.use(Vuetify.createVuetify())'),
    {
      one: ['<v-select v-model=v label=Fruit :items=fruits />'],
      many: ['<v-autocomplete v-model=v label=Fruit multiple chips :items=fruits />', `['Berry 2']`, SORTED],
      slider: ['<v-slider v-model=v :step=1 />', 10],
    },
  ),
  ...each('Quasar', vue(['quasar/dist/quasar.prod.css', 'quasar/dist/quasar.umd.prod.js'], '.use(Quasar)'), {
    many: ['<q-select v-model=v label=Fruit multiple outlined :options=fruits />', `['Berry 2']`, SORTED],
    slider: ['<q-slider v-model=v :min=0 :max=100 />', 10],
  }),
  ...each('Naive UI', vue(['naive-ui/dist/index.prod.js'], '.use(naive)'), {
    one: ['<n-select v-model:value=v :options=items />'],
    date: ['<n-date-picker v-model:value=v type=date />', 'null', dayOf('v')],
    path: ['<n-cascader v-model:value=v :options=places check-strategy=child />', 'null', 'v', { wanted: 'Kyoto' }],
  }),
  ...each('Mantine', react(`import * as M from '@mantine/core'; import '@mantine/core/styles.css';`), {
    many: [mantine('<M.MultiSelect label="Fruit" data={fruits} value={v} onChange={set} />'), `['Berry 2']`, SORTED],
    code: [mantine('<M.PinInput length={6} onChange={set} />')],
    slider: [mantine('<M.Slider onChangeEnd={set} />')],
  }),
  ...each('React Aria', react(`import * as A from 'react-aria-components';`), {
    date: [
      '<A.DateField aria-label="Due" onChange={set}><A.DateInput style={{ display: "flex" }}>{(s) => <A.DateSegment segment={s} />}</A.DateInput></A.DateField>',
    ],
    one: [
      '<A.Select aria-label="Fruit" onSelectionChange={set}><A.Button><A.SelectValue /></A.Button><A.Popover style={{ overflow: "auto", background: "white" }}><A.ListBox>{fruits.map((f) => <A.ListBoxItem key={f} id={f}>{f}</A.ListBoxItem>)}</A.ListBox></A.Popover></A.Select>',
    ],
  }),
  ...each(
    'react-datepicker',
    react(`import DatePicker from 'react-datepicker'; import 'react-datepicker/dist/react-datepicker.css';`),
    {
      date: ['<DatePicker selected={v} onChange={set} />', 'null', dayOf('v')],
    },
  ),
  ...each('Slim Select', plain('slim-select/dist/slimselect.css', 'slim-select/dist/slimselect.umd.js'), {
    many: [`<select id=w multiple>${OPTIONS_WITH_ONE}</select>`, `new SlimSelect({ select: w }); ${READ_LIST}`],
  }),
  ...each('Chosen', plain('chosen-js/chosen.min.css', JQUERY, 'chosen-js/chosen.jquery.min.js'), {
    one: [`<select id=w style="width:300px">${OPTIONS}</select>`, `jQuery(w).chosen(); ${READ_LIST}`],
  }),
  ...each('Air Datepicker', plain('air-datepicker/air-datepicker.css', 'air-datepicker/air-datepicker.js'), {
    date: ['<input id=w>', `new AirDatepicker(w, { onSelect: ({ date }) => state = ${dayOf('date')} })`],
  }),
  ...each('jQuery UI', plain('jquery-ui-dist/jquery-ui.min.css', JQUERY, 'jquery-ui-dist/jquery-ui.min.js'), {
    date: [
      '<input id=w>',
      `jQuery(w).datepicker({ onSelect: () => state = ${dayOf(`jQuery(w).datepicker('getDate')`)} })`,
    ],
  }),
  ...each('Tagify', plain('@yaireo/tagify/dist/tagify.css', '@yaireo/tagify/dist/tagify.js'), {
    tags: ['<input id=w value=Old>', 'const tags = new Tagify(w); read = () => tags.value.map(({ value }) => value)'],
  }),
  ...each('Inputmask', plain('inputmask/dist/inputmask.min.js'), {
    phone: ['<input id=w>', `Inputmask('(999) 999-9999').mask(w); read = () => w.inputmask.unmaskedvalue()`],
  }),
];
