import Select from 'react-select';
import AsyncSelect from 'react-select/async';
import { controlled } from './section.jsx';

const options = CITIES.map((label) => ({ label, value: label }));
const search = (typed) =>
  fetch('/slow?ms=300').then(() => options.filter(({ label }) => label.toLowerCase().includes(typed.toLowerCase())));

function add(id, Kind, props) {
  controlled(
    id,
    props.isMulti ? 'many' : 'one',
    null,
    (value, set) => <Kind aria-label={id} value={value} onChange={set} {...props} />,
    (value) => (props.isMulti ? (value ?? []).map(({ label }) => label).sort() : value?.label),
  );
}

add('single', Select, { options });
add('multiple', Select, { options, isMulti: true });
add('unsearchable', Select, { options, isSearchable: false, menuPortalTarget: document.body });
add('remote', AsyncSelect, { loadOptions: search });
