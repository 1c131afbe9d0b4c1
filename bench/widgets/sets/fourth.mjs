// Twenty more widgets of libraries that the model had not met when this set was first run.
import { dayOf, each, ITEMS, OPTIONS_WITH_ONE, plain, READ_LIST, react, vue } from '../jobs.mjs';

// biome-ignore format: a list of words
export const packages = [
  'react@18.3.1', 'react-dom@18.3.1', 'vue@3.5.13', 'jquery@3.7.1', 'bootstrap@4.6.2', 'bootstrap-select@1.13.18',
  'bootstrap-datepicker@1.10.0', '@material/web@2.2.0', '@vaadin/combo-box@24.6.1', '@vaadin/date-picker@24.6.1',
  '@blueprintjs/core@5.16.2', 'tdesign-vue-next@1.10.6', 'vue-select@4.0.0-beta.6', '@vuepic/vue-datepicker@10.0.0',
  'react-day-picker@9.4.4', 'react-date-picker@11.0.0', 'input-otp@1.4.1', 'react-range@1.10.0', 'multiple-select@1.7.0',
  'virtual-select-plugin@1.0.46', 'awesomplete@1.1.7', 'react-multi-select-component@4.3.4',
];

const JQUERY = 'jquery/dist/jquery.min.js';
const BOOTSTRAP = ['bootstrap/dist/css/bootstrap.min.css', JQUERY, 'bootstrap/dist/js/bootstrap.bundle.min.js'];
const SORTED = '[...v].sort()';
const element = ([html, module]) => ({ html, module: `${module}; window.read = () => w.value` });

export const widgets = [
  ...each(
    'bootstrap-select',
    plain(
      ...BOOTSTRAP,
      'bootstrap-select/dist/css/bootstrap-select.min.css',
      'bootstrap-select/dist/js/bootstrap-select.min.js',
    ),
    {
      many: [`<select id=w multiple>${OPTIONS_WITH_ONE}</select>`, `jQuery(w).selectpicker(); ${READ_LIST}`],
    },
  ),
  ...each(
    'bootstrap-datepicker',
    plain(
      ...BOOTSTRAP,
      'bootstrap-datepicker/dist/css/bootstrap-datepicker.min.css',
      'bootstrap-datepicker/dist/js/bootstrap-datepicker.min.js',
    ),
    {
      birthday: [
        '<input id=w class=form-control>',
        `jQuery(w).datepicker().on('changeDate', ({ date }) => state = ${dayOf('date')})`,
      ],
    },
  ),
  ...each('Material Web', element, {
    one: [
      '<md-outlined-select id=w label=Fruit></md-outlined-select>',
      `import '@material/web/select/outlined-select.js'; import '@material/web/select/select-option.js';
      w.innerHTML = fruits.map((f) => '<md-select-option value="' + f + '"><div slot=headline>' + f + '</div></md-select-option>').join('')`,
    ],
    slider: ['<md-slider id=w value=10></md-slider>', `import '@material/web/slider/slider.js'`],
  }),
  ...each('Vaadin', element, {
    one: ['<vaadin-combo-box id=w label=Fruit></vaadin-combo-box>', `import '@vaadin/combo-box'; w.items = fruits`],
    date: ['<vaadin-date-picker id=w label=Due></vaadin-date-picker>', `import '@vaadin/date-picker'`],
  }),
  ...each(
    'Blueprint',
    react(`import * as B from '@blueprintjs/core'; import '@blueprintjs/core/lib/css/blueprint.css';`),
    {
      slider: ['<B.Slider max={100} labelStepSize={20} value={v} onChange={set} />', '10'],
      tags: ['<B.TagInput values={v} onChange={set} />', `['Old']`],
    },
  ),
  ...each(
    'TDesign',
    vue(['tdesign-vue-next/dist/tdesign.min.css', 'tdesign-vue-next/dist/tdesign.min.js'], '.use(TDesign)'),
    {
      many: ['<t-select v-model=v multiple :options=items />', `['Berry 2']`, SORTED],
      date: ['<t-date-picker v-model=v />', `''`],
    },
  ),
  ...each(
    'Vue Select',
    vue(
      ['vue-select/dist/vue-select.css', 'vue-select/dist/vue-select.umd.js'],
      `.component('v-select', window['vue-select'])`,
    ),
    {
      one: ['<v-select v-model=v :options=fruits />', `'Pear'`],
    },
  ),
  ...each(
    'Vue Datepicker',
    vue(
      ['@vuepic/vue-datepicker/dist/main.css', '@vuepic/vue-datepicker/dist/vue-datepicker.iife.js'],
      `.component('date-picker', VueDatePicker)`,
    ),
    {
      date: ['<date-picker v-model=v :enable-time-picker=false />', 'null', dayOf('v')],
    },
  ),
  ...each(
    'React DayPicker',
    react(`import { DayPicker } from 'react-day-picker'; import 'react-day-picker/style.css';`),
    {
      date: ['<DayPicker mode="single" selected={v} onSelect={set} />', 'null', dayOf('v'), { role: 'grid' }],
    },
  ),
  ...each(
    'react-date-picker',
    react(`import Picker from 'react-date-picker'; import 'react-date-picker/dist/DatePicker.css';`),
    {
      date: ['<Picker value={v} onChange={set} />', 'null', dayOf('v')],
    },
  ),
  ...each('input-otp', react(`import { OTPInput } from 'input-otp';`), {
    code: [
      '<OTPInput maxLength={6} onChange={set} render={({ slots }) => <div style={{ display: "flex" }}>{slots.map((s, i) => <div key={i} style={{ width: 40, height: 40, border: "1px solid" }}>{s.char}</div>)}</div>} />',
    ],
  }),
  ...each('react-range', react(`import { Range } from 'react-range';`), {
    slider: [
      '<Range values={v} onChange={set} renderTrack={({ props, children }) => <div {...props} style={{ ...props.style, height: 6, background: "#ccc" }}>{children}</div>} renderThumb={({ props }) => <div {...props} style={{ ...props.style, width: 20, height: 20, background: "red" }} />} />',
      '[10]',
    ],
  }),
  ...each('react-multi-select-component', react(`import { MultiSelect } from 'react-multi-select-component';`), {
    many: [
      `<MultiSelect options={${ITEMS}} value={v} onChange={set} />`,
      `[{ value: 'Berry 2', label: 'Berry 2' }]`,
      'v.map((o) => o.value).sort()',
    ],
  }),
  ...each(
    'Multiple Select',
    plain('multiple-select/dist/multiple-select.min.css', JQUERY, 'multiple-select/dist/multiple-select.min.js'),
    {
      many: [
        `<select id=w multiple style="width:300px">${OPTIONS_WITH_ONE}</select>`,
        `jQuery(w).multipleSelect(); ${READ_LIST}`,
      ],
    },
  ),
  ...each(
    'Virtual Select',
    plain('virtual-select-plugin/dist/virtual-select.min.css', 'virtual-select-plugin/dist/virtual-select.min.js'),
    {
      one: ['<div id=w></div>', `VirtualSelect.init({ ele: w, options: ${ITEMS} }); read = () => w.value`],
    },
  ),
  ...each('Awesomplete', plain('awesomplete/awesomplete.css', 'awesomplete/awesomplete.min.js'), {
    one: [
      '<input id=w>',
      `new Awesomplete(w, { list: fruits }); w.addEventListener('awesomplete-selectcomplete', () => state = w.value)`,
    ],
  }),
];
