import { Calendar } from 'fullcalendar';
import { section } from './section.jsx';

section('month', 'day', (element) => {
  let clicked;
  const dateClick = ({ dateStr }) => {
    clicked = dateStr;
  };
  const events = [12, 17, 18].map((day) => ({ title: 'Delivery', start: `2027-03-${day}` }));
  new Calendar(element, { initialDate: '2027-03-01', height: 620, events, dateClick }).render();
  return () => clicked;
});
