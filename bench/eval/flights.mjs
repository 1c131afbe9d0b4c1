// A flight search whose date can be set only through a picker made of plain boxes.
import { button, page, serve, table } from './site.mjs';

const CITIES = ['Lisbon', 'Oslo', 'Porto', 'Vienna'];

/** Fares differ by route and day, so that a wrong search gives a wrong answer. */
export function flightsFor({ from, to, date }) {
  const seed = [...`${from}${to}${date}`].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 7);
  return Array.from({ length: 8 }, (_, index) => ({
    number: `TY${100 + ((seed + index * 113) % 900)}`,
    leaves: `${String(6 + 2 * index).padStart(2, '0')}:15`,
    stops: index % 3 === 0 ? 0 : 1,
    price: 80 + ((seed + index * 59) % 211),
  }));
}

const cities = (label, name) =>
  `<label>${label} <select name="${name}">${CITIES.map((city) => `<option>${city}`).join('')}</select></label>`;

const SEARCH = `<style>
  #open, #calendar span, #days div { cursor: pointer; padding: 6px }
  #days { display: grid; grid-template-columns: repeat(7, 40px) }
</style>
<form action="/flights">
  ${cities('From', 'from')} ${cities('To', 'to')} <input type="hidden" name="date">
  <div id="open">Choose a date</div>
  <div id="calendar" hidden>
    <span id="previous-month">‹</span> <b id="month"></b> <span id="next-month">›</span> <div id="days"></div>
  </div>
  <button>Search</button>
</form>
<script>
  const $ = (id) => document.getElementById(id);
  let month = 0;
  function show(step) {
    month += step;
    const day = (number) => new Date(Date.UTC(2031, month, number));
    $('month').textContent = day(1).toLocaleString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });
    $('days').replaceChildren();
    for (let number = 1; day(number).getUTCDate() === number; number++) {
      const cell = $('days').appendChild(document.createElement('div'));
      cell.textContent = number;
      cell.onclick = () => {
        $('open').textContent = document.forms[0].date.value = day(number).toISOString().slice(0, 10);
        $('calendar').hidden = true;
      };
    }
    $('calendar').hidden = false;
  }
  $('open').onclick = () => show(0);
  $('previous-month').onclick = () => show(-1);
  $('next-month').onclick = () => show(1);
</script>`;

export function serveFlights() {
  return serve({
    'GET /': () => page('Find a flight', SEARCH),
    'GET /flights': (search) => {
      if (!search.date) return page('Find a flight', `<p role="alert">Choose a date first.</p>${SEARCH}`);
      const rows = flightsFor(search).map(({ number, leaves, stops, price }) => [
        number,
        leaves,
        stops ? '1 stop' : 'Direct',
        `€${price}`,
        button('Book', `/book?flight=${number}&date=${search.date}`),
      ]);
      const headings = ['Flight', 'Leaves', 'Stops', 'Price', ''];
      return page(`${search.from} to ${search.to} on ${search.date}`, table(headings, rows));
    },
    'POST /book': ({ flight }) => page('Booked', `<p role="status">You are booked on ${flight}.</p>`),
  });
}
