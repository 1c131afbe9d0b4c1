// Twenty more widgets of libraries that the model had not met when this set was first run.
import { dayOf, each, ITEMS, OPTIONS, OPTIONS_WITH_ONE, plain, READ_LIST, react, vue } from '../jobs.mjs';

// biome-ignore format: a list of words
export const packages = [
  'react@18.3.1', 'react-dom@18.3.1', 'vue@3.5.13', 'jquery@3.7.1', 'view-ui-plus@1.3.19', 'react-widgets@5.8.6',
  '@materializecss/materialize@1.2.2', '@vueform/multiselect@2.6.11', '@vueform/slider@2.1.10', 'react-slider@2.0.6',
  'react-datetime@3.3.1', 'moment@2.30.1', 'vanillajs-datepicker@1.3.4', 'litepicker@2.0.12', 'sumoselect@3.4.9',
  'react-bootstrap-typeahead@6.3.4', 'bootstrap@5.3.3', 'react-otp-input@3.1.1', 'react-input-mask@2.0.4',
  'react-dropdown-select@4.11.4', 'accessible-autocomplete@3.0.1', 'react-tag-autocomplete@7.4.0', 'react-switch@7.1.0',
];

const SORTED = '[...v].sort()';
const ofReact = (library, imports, jobs) => each(library, react(imports), jobs);

export const widgets = [
  ...each(
    'View UI Plus',
    vue(['view-ui-plus/dist/styles/viewuiplus.css', 'view-ui-plus/dist/viewuiplus.min.js'], '.use(ViewUIPlus)'),
    {
      many: [
        '<Select v-model=v multiple><Option v-for="f in fruits" :value=f :key=f>{{ f }}</Option></Select>',
        `['Berry 2']`,
        SORTED,
      ],
      date: ['<DatePicker v-model=v type=date />', `''`, dayOf('v')],
    },
  ),
  ...ofReact('React Widgets', `import * as W from 'react-widgets'; import 'react-widgets/styles.css';`, {
    one: ['<W.DropdownList data={fruits} value={v} onChange={set} />'],
    date: ['<W.DatePicker value={v} onChange={set} />', 'null', dayOf('v')],
  }),
  ...each(
    'Materialize',
    plain(
      '@materializecss/materialize/dist/css/materialize.min.css',
      '@materializecss/materialize/dist/js/materialize.min.js',
    ),
    {
      many: [
        `<div class=input-field><select id=w multiple>${OPTIONS_WITH_ONE}</select></div>`,
        `M.FormSelect.init(w); ${READ_LIST}`,
      ],
      date: ['<input id=w type=text>', `M.Datepicker.init(w); read = () => w.value && ${dayOf('w.value')}`],
    },
  ),
  ...each(
    'Vueform',
    vue(
      [
        '@vueform/multiselect/themes/default.css',
        '@vueform/multiselect/dist/multiselect.global.js',
        '@vueform/slider/themes/default.css',
        '@vueform/slider/dist/slider.global.js',
      ],
      `.component('multi-select', VueformMultiselect).component('v-slider', VueformSlider)`,
    ),
    {
      many: ['<multi-select v-model=v mode=tags :options=fruits />', `['Berry 2']`, SORTED],
      slider: ['<v-slider v-model=v />', 10],
    },
  ),
  ...ofReact('react-slider', `import Slider from 'react-slider';`, {
    slider: [
      '<div style={{ height: 30 }}><Slider defaultValue={10} onAfterChange={set} renderThumb={(props) => <div {...props} style={{ ...props.style, width: 20, height: 20, background: "red" }} />} /></div>',
    ],
  }),
  ...ofReact(
    'react-datetime',
    `import Datetime from 'react-datetime'; import 'react-datetime/css/react-datetime.css';`,
    {
      moment: ['<Datetime onChange={set} />', 'null', `v.format?.('YYYY-MM-DD HH:mm')`],
    },
  ),
  ...each(
    'Vanilla JS Datepicker',
    plain('vanillajs-datepicker/dist/css/datepicker.min.css', 'vanillajs-datepicker/dist/js/datepicker.min.js'),
    {
      birthday: ['<input id=w>', `const picker = new Datepicker(w); read = () => picker.getDate('yyyy-mm-dd') ?? ''`],
    },
  ),
  ...each('Litepicker', plain('litepicker/dist/litepicker.js'), {
    range: [
      '<input id=w style="width:300px">',
      `new Litepicker({ element: w, singleMode: false }).on('selected', (...ends) => state = ends.map((end) => end.format('YYYY-MM-DD')))`,
    ],
  }),
  ...each(
    'SumoSelect',
    plain('sumoselect/sumoselect.min.css', 'jquery/dist/jquery.min.js', 'sumoselect/jquery.sumoselect.min.js'),
    {
      many: [
        `<select id=w multiple>${OPTIONS_WITH_ONE}</select>`,
        `jQuery(w).SumoSelect({ okCancelInMulti: true }); ${READ_LIST}`,
      ],
    },
  ),
  ...ofReact(
    'React Bootstrap Typeahead',
    `import { Typeahead } from 'react-bootstrap-typeahead'; import 'bootstrap/dist/css/bootstrap.min.css'; import 'react-bootstrap-typeahead/css/Typeahead.css';`,
    {
      many: ['<Typeahead id="t" multiple options={fruits} selected={v} onChange={set} />', `['Berry 2']`, SORTED],
    },
  ),
  ...ofReact('react-otp-input', `import Otp from 'react-otp-input';`, {
    code: ['<Otp numInputs={6} value={v} onChange={set} renderInput={(props) => <input {...props} />} />', `''`],
  }),
  ...ofReact('react-input-mask', `import Mask from 'react-input-mask';`, {
    phone: [
      '<Mask mask="(999) 999-9999" value={v} onChange={(e) => set(e.target.value)} />',
      `''`,
      `v.replace(/\\D/g, '')`,
    ],
  }),
  ...ofReact('react-dropdown-select', `import Select from 'react-dropdown-select';`, {
    one: [`<Select options={${ITEMS}} onChange={set} />`, 'null', 'v.map((o) => o.value)'],
  }),
  ...each(
    'Accessible Autocomplete',
    plain(
      'accessible-autocomplete/dist/accessible-autocomplete.min.css',
      'accessible-autocomplete/dist/accessible-autocomplete.min.js',
    ),
    {
      one: [
        `<select id=w>${OPTIONS}</select>`,
        `const list = w; accessibleAutocomplete.enhanceSelectElement({ selectElement: list }); read = () => list.value`,
      ],
    },
  ),
  ...ofReact('React Tag Autocomplete', `import { ReactTags } from 'react-tag-autocomplete';`, {
    many: [
      `<ReactTags labelText="Fruit" suggestions={${ITEMS}} selected={v} onAdd={(tag) => set([...v, tag])} onDelete={(at) => set(v.filter((_, i) => i !== at))} />`,
      `[{ value: 'Berry 2', label: 'Berry 2' }]`,
      'v.map((o) => o.value).sort()',
    ],
  }),
  ...ofReact('react-switch', `import Switch from 'react-switch';`, {
    on: ['<Switch checked={v} onChange={set} />', 'false'],
  }),
];
