// Twenty more widgets of libraries that the model had not met when this set was first run.
import { dayOf, each, OPTIONS, plain, READ_LIST, react, vue } from '../jobs.mjs';

// biome-ignore format: a list of words
export const packages = [
  'react@18.3.1', 'react-dom@18.3.1', 'vue@3.5.13', 'jquery@3.7.1', 'vant@4.9.15', '@ark-ui/react@4.6.0',
  '@ariakit/react@0.4.15', 'downshift@9.0.8', 'nice-select2@2.2.0', 'timepicker@1.14.1', 'jquery-datetimepicker@2.5.21',
  'bootstrap-slider@11.0.2', 'react-multi-date-picker@4.5.2', 'react-time-picker@7.0.0', 'react-tagsinput@3.20.3',
  'multiselect-react-dropdown@2.0.25', 'react-currency-input-field@3.9.0', 'react-verification-input@4.1.2',
  'js-datepicker@5.18.4', '@smastrom/react-rating@1.5.0', 'maska@3.0.4', 'react-autosuggest@10.1.0',
];

const JQUERY = 'jquery/dist/jquery.min.js';
const SORTED = '[...v].sort()';
const SHEET = 'style={{ background: "white", maxHeight: 200, overflow: "auto" }}';
const ofReact = (library, imports, jobs) => each(library, react(imports), jobs);

export const widgets = [
  ...each('Vant', vue(['vant/lib/index.css', 'vant/lib/vant.min.js'], '.use(vant)'), {
    slider: ['<van-slider v-model=v />', 10],
    rating: ['<van-rate v-model=v />', 2],
  }),
  ...ofReact(
    'Ark UI',
    `import { Select as S, createListCollection } from '@ark-ui/react/select'; import { TagsInput as T } from '@ark-ui/react/tags-input'; const list = createListCollection({ items: fruits });`,
    {
      many: [
        `<S.Root multiple collection={list} value={v} onValueChange={({ value }) => set(value)}><S.Label>Fruit</S.Label><S.Control><S.Trigger><S.ValueText placeholder="Choose" /></S.Trigger></S.Control><S.Positioner><S.Content ${SHEET}>{fruits.map((f) => <S.Item key={f} item={f}><S.ItemText>{f}</S.ItemText></S.Item>)}</S.Content></S.Positioner></S.Root>`,
        `['Berry 2']`,
        SORTED,
      ],
      tags: [
        '<T.Root value={v} onValueChange={({ value }) => set(value)}><T.Control style={{ display: "flex", border: "1px solid" }}>{v.map((tag, i) => <T.Item key={i} index={i} value={tag}><T.ItemPreview><T.ItemText>{tag}</T.ItemText><T.ItemDeleteTrigger>×</T.ItemDeleteTrigger></T.ItemPreview></T.Item>)}<T.Input style={{ border: 0 }} /></T.Control></T.Root>',
        `['Old']`,
      ],
    },
  ),
  ...ofReact('Ariakit', `import * as A from '@ariakit/react';`, {
    one: [
      `<A.SelectProvider value={v} setValue={set}><A.Select /><A.SelectPopover ${SHEET}>{fruits.map((f) => <A.SelectItem key={f} value={f} />)}</A.SelectPopover></A.SelectProvider>`,
      `'Pear'`,
    ],
  }),
  ...ofReact('Downshift', `import Downshift from 'downshift';`, {
    one: [
      `<Downshift onChange={set}>{(d) => <div><input {...d.getInputProps()} /><ul {...d.getMenuProps()}>{d.isOpen && fruits.filter((f) => f.includes(d.inputValue)).map((item, index) => <li key={item} {...d.getItemProps({ item, index })}>{item}</li>)}</ul></div>}</Downshift>`,
    ],
  }),
  ...ofReact('react-multi-date-picker', `import Picker from 'react-multi-date-picker';`, {
    range: ['<Picker range value={v} onChange={set} />', '[]', `v.map((end) => end.format('YYYY-MM-DD'))`],
  }),
  ...ofReact(
    'react-time-picker',
    `import Picker from 'react-time-picker'; import 'react-time-picker/dist/TimePicker.css';`,
    {
      time: ['<Picker value={v} onChange={set} disableClock />'],
    },
  ),
  ...ofReact('react-tagsinput', `import Tags from 'react-tagsinput'; import 'react-tagsinput/react-tagsinput.css';`, {
    tags: ['<Tags value={v} onChange={set} />', `['Old']`],
  }),
  ...ofReact(
    'multiselect-react-dropdown',
    `import { Multiselect } from 'multiselect-react-dropdown'; const first = ['Berry 2'];`,
    {
      many: [
        '<Multiselect isObject={false} options={fruits} selectedValues={first} onSelect={set} onRemove={(left) => set([...left])} />',
        'first',
        SORTED,
      ],
    },
  ),
  ...ofReact('react-currency-input-field', `import Currency from 'react-currency-input-field';`, {
    number: ['<Currency prefix="£" defaultValue={7} onValueChange={(value) => set(value)} />'],
  }),
  ...ofReact('react-verification-input', `import Code from 'react-verification-input';`, {
    code: ['<Code onChange={set} />'],
  }),
  ...ofReact(
    'React Rating',
    `import { Rating } from '@smastrom/react-rating'; import '@smastrom/react-rating/style.css';`,
    {
      rating: ['<Rating style={{ maxWidth: 200 }} value={v} onChange={set} />', '2'],
    },
  ),
  ...ofReact(
    'React Autosuggest',
    `import Suggest from 'react-autosuggest'; function Box({ set }) { const [value, type] = useState(''); const [found, find] = useState([]);
    return <Suggest suggestions={found} onSuggestionsFetchRequested={({ value }) => find(fruits.filter((f) => f.startsWith(value)))} onSuggestionsClearRequested={() => find([])} getSuggestionValue={String} renderSuggestion={String} onSuggestionSelected={(_, { suggestion }) => set(suggestion)} inputProps={{ value, onChange: (_, { newValue }) => type(newValue) }} /> }`,
    {
      one: ['<Box set={set} />'],
    },
  ),
  ...each('Nice Select', plain('nice-select2/dist/css/nice-select2.css', 'nice-select2/dist/js/nice-select2.js'), {
    one: [`<div style="height:44px"><select id=w>${OPTIONS}</select></div>`, `NiceSelect.bind(w); ${READ_LIST}`],
  }),
  ...each(
    'jquery-timepicker',
    plain('timepicker/jquery.timepicker.min.css', JQUERY, 'timepicker/jquery.timepicker.min.js'),
    {
      time: [
        '<input id=w>',
        `jQuery(w).timepicker(); read = () => jQuery(w).timepicker('getTime')?.toTimeString().slice(0, 5) ?? ''`,
      ],
    },
  ),
  ...each(
    'XDSoft DateTimePicker',
    plain(
      'jquery-datetimepicker/build/jquery.datetimepicker.min.css',
      JQUERY,
      'jquery-datetimepicker/build/jquery.datetimepicker.full.min.js',
    ),
    {
      moment: [
        '<input id=w>',
        `jQuery(w).datetimepicker({ onChangeDateTime: (at) => state = at?.toLocaleString('sv').slice(0, 16) })`,
      ],
    },
  ),
  ...each(
    'bootstrap-slider',
    plain('bootstrap-slider/dist/css/bootstrap-slider.min.css', 'bootstrap-slider/dist/bootstrap-slider.min.js'),
    {
      slider: ['<input id=w>', `new Slider(w, { max: 100, value: 10 }).on('slideStop', (value) => state = value)`],
    },
  ),
  ...each('js-datepicker', plain('js-datepicker/dist/datepicker.min.css', 'js-datepicker/dist/datepicker.min.js'), {
    date: ['<input id=w>', `datepicker(w, { onSelect: (_, date) => state = ${dayOf('date')} })`],
  }),
  ...each('Maska', ([html, module]) => ({ html, module }), {
    phone: [
      '<input id=w>',
      `import { MaskInput } from 'maska'; new MaskInput(w, { mask: '(###) ###-####', onMaska: ({ unmasked }) => window.state = unmasked })`,
    ],
  }),
];
