import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';
import noUiSlider from 'nouislider';
import 'nouislider/dist/nouislider.css';
import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.css';
import { section } from './section.jsx';

for (const job of ['one', 'many']) {
  section(`tom-select-${job}`, job, (element) => {
    const options = ['', ...CITIES].map((city) => `<option>${city}</option>`).join('');
    element.innerHTML = `<label for=${job}>City</label><select id=${job} ${job === 'many' ? 'multiple' : ''}>${options}</select>`;
    const widget = new TomSelect(element.lastChild, {});
    return () => (job === 'many' ? widget.getValue().toSorted() : widget.getValue());
  });
}
for (const allowInput of [false, true]) {
  section(`flatpickr-${allowInput ? 'typed' : 'read-only'}`, 'date', (element) => {
    element.innerHTML = '<input aria-label=Delivery>';
    const widget = flatpickr(element.firstChild, { allowInput });
    return () => widget.selectedDates.map((date) => widget.formatDate(date, 'Y-m-d')).join();
  });
}
section('nouislider', 'slider', (element) => {
  element.innerHTML = '<div></div>';
  const widget = noUiSlider.create(element.firstChild, { start: 50, step: 5, range: { min: 0, max: 100 } });
  return () => String(widget.get(true));
});
