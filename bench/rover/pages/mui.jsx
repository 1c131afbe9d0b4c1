import { Autocomplete, Checkbox, FormControlLabel, MenuItem, Slider, Switch, TextField } from '@mui/material';
import { DatePicker, LocalizationProvider, TimePicker } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import { controlled } from './section.jsx';

const sorted = (value) => (Array.isArray(value) ? value.toSorted() : value);

for (const multiple of [false, true]) {
  const job = multiple ? 'many' : 'one';
  const list = (value, set) => (
    <TextField
      select
      fullWidth
      label="City"
      value={value}
      onChange={({ target }) => set(target.value)}
      slotProps={{ select: { multiple } }}
    >
      {CITIES.map((city) => (
        <MenuItem key={city} value={city}>
          {city}
        </MenuItem>
      ))}
    </TextField>
  );
  const suggestions = (value, set) => (
    <Autocomplete
      multiple={multiple}
      options={CITIES}
      value={value}
      onChange={(_, chosen) => set(chosen)}
      renderInput={(props) => <TextField {...props} label="Stop" />}
    />
  );
  controlled(`select-${job}`, job, multiple ? [] : '', list, sorted);
  controlled(`autocomplete-${job}`, job, multiple ? [] : null, suggestions, sorted);
}
for (const [id, Toggle] of Object.entries({ switch: Switch, checkbox: Checkbox })) {
  controlled(id, 'on', false, (on, set) => (
    <FormControlLabel label="Alerts" control={<Toggle checked={on} onChange={(_, now) => set(now)} />} />
  ));
}
controlled(
  'slider',
  'slider',
  50,
  (_, set) => <Slider aria-label="Volume" defaultValue={50} step={5} onChangeCommitted={(_, now) => set(now)} />,
  String,
);
controlled('text', 'text', '', (text, set) => (
  <TextField label="Note" value={text} onChange={({ target }) => set(target.value)} />
));
for (const [job, Picker, format] of [
  ['date', DatePicker, 'YYYY-MM-DD'],
  ['time', TimePicker, 'HH:mm'],
]) {
  const picker = (value, set) => (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Picker label={`Delivery ${job}`} value={value} onChange={set} />
    </LocalizationProvider>
  );
  controlled(`${job}-picker`, job, null, picker, (value) => value?.format(format));
}
