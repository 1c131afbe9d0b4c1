// The libraries that the widget model was developed against.
import { each, ITEMS, OPTIONS, OPTIONS_WITH_ONE, PLACES, plain, READ_LIST, react, vue } from '../jobs.mjs';

// biome-ignore format: a list of words
export const packages = [
  'react@18.3.1', 'react-dom@18.3.1', 'antd@5.24.0', 'dayjs@1.11.13', '@mui/material@5.16.14', '@mui/x-date-pickers@7',
  '@emotion/react@11', '@emotion/styled@11', 'vue@3.5.13', 'element-plus@2.9.5', 'jquery@3.7.1', 'select2@4.0.13',
  'fomantic-ui-css@2.9.4', 'choices.js@11.2.4', 'flatpickr@4.6.13', 'nouislider@15.8.1', 'imask@7.6.1', 'react-select@5',
  'tom-select@2', 'ag-grid-community@32',
];

const JQUERY = 'jquery/dist/jquery.min.js';
const DAY = `v.format('YYYY-MM-DD')`;
const SORTED = '[...v].sort()';
const WIDE = 'style={{ width: 300 }} value={v} onChange={set}';
const ONE = `<select id=w style="width:300px">${OPTIONS}</select>`;
const MANY = `<select id=w multiple style="width:300px">${OPTIONS_WITH_ONE}</select>`;
const flat = (options) => [
  '<input id=w>',
  `flatpickr(w, { ${options} onChange: (_, text) => state = text.replace(' to ', ',') })`,
];

export const widgets = [
  ...each('antd', react(`import * as A from 'antd';`), {
    one: [`<A.Select ${WIDE} options={${ITEMS}} />`, `'Pear'`],
    many: [`<A.Select mode="multiple" ${WIDE} options={${ITEMS}} />`, `['Berry 40']`, SORTED],
    tags: [`<A.Select mode="tags" ${WIDE} />`, '[]'],
    path: [`<A.Cascader ${WIDE} options={${PLACES}} />`],
    date: [`<A.DatePicker ${WIDE} format="DD/MM/YYYY" />`, 'null', DAY],
    time: [`<A.TimePicker ${WIDE} format="HH:mm" />`, 'null', `v.format('HH:mm')`],
    moment: [`<A.DatePicker showTime ${WIDE} />`, 'null', `v.format('YYYY-MM-DD HH:mm')`],
    range: [`<A.DatePicker.RangePicker ${WIDE} />`, 'null', `v.map((v) => ${DAY})`],
    slider: ['<A.Slider max={5000} onChangeComplete={set} />'],
    rating: [`<A.Rate ${WIDE} />`, '2'],
    code: ['<A.Input.OTP onChange={set} />'],
  }),
  ...each(
    'MUI',
    react(
      `import * as M from '@mui/material'; import { DatePicker, LocalizationProvider as L, MobileDatePicker } from '@mui/x-date-pickers'; import { AdapterDayjs as D } from '@mui/x-date-pickers/AdapterDayjs';`,
    ),
    {
      many: [
        '<M.Select multiple fullWidth value={v} onChange={(e) => set(e.target.value)}>{fruits.map((f) => <M.MenuItem key={f} value={f}>{f}</M.MenuItem>)}</M.Select>',
        `['Berry 9']`,
        SORTED,
      ],
      tags: [
        '<M.Autocomplete multiple freeSolo options={[]} value={v} onChange={(_, v) => set(v)} renderInput={(p) => <M.TextField {...p} label="Tags" />} />',
        `['Old']`,
      ],
      date: ['<L dateAdapter={D}><DatePicker label="Due" value={v} onChange={set} /></L>', 'null', DAY],
      birthday: ['<L dateAdapter={D}><MobileDatePicker label="Born" onAccept={set} /></L>', 'null', DAY],
      moment: [
        '<L dateAdapter={D}><DatePicker enableAccessibleFieldDOMStructure format="MM/DD/YYYY" value={v} onChange={set} /></L>',
        'null',
        DAY,
        { job: 'date', library: 'MUI segments' },
      ],
      rating: ['<M.Rating value={v} onChange={(_, v) => set(v)} />', '2'],
    },
  ),
  ...each('react-select', react(`import Select from 'react-select'; import Creatable from 'react-select/creatable';`), {
    one: [`<Select options={${ITEMS}} value={v} onChange={set} />`, 'null', 'v.value'],
    tags: [
      `<Creatable isMulti options={${ITEMS}} value={v} onChange={set} />`,
      `[{ value: 'Pear', label: 'Pear' }]`,
      'v.map((o) => o.value)',
    ],
  }),
  ...each(
    'Element Plus',
    vue(['element-plus/dist/index.css', 'element-plus/dist/index.full.min.js'], '.use(ElementPlus)'),
    {
      many: ['<el-select-v2 v-model=v multiple :options=items />', `['Berry 50']`, SORTED],
      path: ['<el-cascader v-model=v :options=places />'],
      range: ['<el-date-picker v-model=v type=daterange value-format=YYYY-MM-DD />'],
      time: ['<el-time-picker v-model=v format=HH:mm value-format=HH:mm />'],
      rating: ['<el-rate v-model=v />', 0],
    },
  ),
  ...each('Select2', plain('select2/dist/css/select2.min.css', JQUERY, 'select2/dist/js/select2.min.js'), {
    many: [MANY, `jQuery(w).select2(); ${READ_LIST}`],
  }),
  ...each('Fomantic', plain('fomantic-ui-css/semantic.min.css', JQUERY, 'fomantic-ui-css/semantic.min.js'), {
    many: [MANY.replace('<select', '<select class="ui search dropdown"'), `jQuery(w).dropdown(); ${READ_LIST}`],
  }),
  ...each(
    'Choices',
    plain('choices.js/public/assets/styles/choices.min.css', 'choices.js/public/assets/scripts/choices.min.js'),
    {
      many: [MANY, `new Choices(w); ${READ_LIST}`],
    },
  ),
  ...each(
    'Tom Select',
    plain('tom-select/dist/css/tom-select.min.css', 'tom-select/dist/js/tom-select.complete.min.js'),
    {
      one: [ONE, `new TomSelect(w); ${READ_LIST}`],
      tags: [MANY, `new TomSelect(w, { create: true }); ${READ_LIST}`],
    },
  ),
  ...each('flatpickr', plain('flatpickr/dist/flatpickr.min.css', 'flatpickr/dist/flatpickr.min.js'), {
    birthday: flat(''),
    moment: flat('enableTime: true,'),
    range: flat(`mode: 'range',`),
  }),
  ...each('ag-grid', plain('ag-grid-community/dist/ag-grid-community.min.js'), {
    cell: [
      '<div id=w class=ag-theme-quartz style="height:200px"></div>',
      `const rowData = [{ city: 'Oslo', n: 1 }, { city: 'Rome', n: 2 }];
      agGrid.createGrid(w, { rowData, columnDefs: [{ field: 'city', editable: true }, { field: 'n' }] }); read = () => rowData[0].city`,
      { target: 'gridcell "Oslo"' },
    ],
  }),
];
