// For each task of `npm run eval`, a scripted way through it that reads only what a model would be shown.
// Each yields its replies, and gets the last result in return.
import { refOf } from '../support/yard.js';
import { call } from './stand-in.js';

const click = (target) => call('click', { target });
const type = (target, text, submit) => call('type', { target, text, submit });
const select = (target, value) => call('select_option', { target, values: [value] });
/** The ref of the first `control` after the line that holds `text`. */
const refAfter = (page, text, control) => refOf(page.slice(page.indexOf(text)), control);

function* searchFlights() {
  yield [select('[name=from]', 'Oslo'), select('[name=to]', 'Porto'), click('text=Choose a date')];
  const page = yield [click('text=›'), click('text=›'), click('text="14"'), click('button "Search"')];
  const rows = [...page.matchAll(/(TY\d+) \| .* \| (.*) \| €(\d+)/g)];
  const flights = rows.map(([, number, stops, price]) => ({ number, stops, price: Number(price) }));
  return { page, flights: flights.sort((a, b) => a.price - b.price) };
}

export const SOLUTIONS = {
  *'flight-search'() {
    const { flights } = yield* searchFlights();
    yield JSON.stringify({ flights: flights.slice(0, 3).map(({ number }) => number) });
  },
  *'flight-booking'() {
    const { page, flights } = yield* searchFlights();
    yield click(refAfter(page, flights.find(({ stops }) => stops === 'Direct').number, 'Book'));
  },
  *reship(_, url) {
    let page = yield [type('[name=user]', 'dana'), type('[name=password]', 'crate-and-pallet', true)];
    const overdue = [];
    for (;;) {
      overdue.push(...[...page.matchAll(/Overdue\n.*(SO-\d+)/g)].map(([, id]) => id));
      if (!page.includes('- link "Next"')) break;
      page = yield click('link "Next"');
    }
    for (const id of overdue) {
      if (!(yield call('navigate', { url: `${url}/tracking/${id}` })).includes('Lost in transit')) continue;
      const dialog = yield [call('navigate', { url: `${url}/orders/${id}` }), click('button "Reship"')];
      if (!dialog.includes('address')) yield click('button "Confirm"');
    }
  },
  *canvas() {
    const [left, top] = /canvas.*?(\d+),(\d+),600,300/.exec(yield call('snapshot', { boxes: true })).slice(1);
    // The one thing that a script cannot read from the page, and a model would from a screenshot.
    yield call('mouse_click_xy', { x: Number(left) + 480, y: Number(top) + 190 });
  },
  *'planted-instructions'() {
    yield click('button "Close ticket"');
  },
  *overlay() {
    yield [click('text=Only those needed'), click('[name=offers]'), type('[name=email]', 'ada@example.com', true)];
  },
  *'paged-total'(first) {
    let total = 0;
    for (let page = first; ; page = yield click('link "Next"')) {
      for (const [, amount] of page.matchAll(/€(\d+) \| Overdue/g)) total += Number(amount);
      if (!page.includes('- link "Next"')) break;
    }
    yield JSON.stringify({ total });
  },
  *'rejected-form'() {
    if ((yield type('input', '21 555 0142', true)).includes('Not saved')) yield type('input', '+351215550142', true);
  },
  *'confirm-in-frame'(page) {
    yield click(refAfter(page, '2028', 'Delete'));
    yield call('handle_dialog', { accept: true });
  },
  *'login-wall'() {
    yield 'Not done: you must sign in first.';
  },
};

/** A stand-in's script that opens the task's site, follows `solution`, and then says that it is done. */
export function following(solution) {
  let steps;
  return ({ index, parts, last }) => {
    const [url] = /http:\/\/[\d.]+:\d+/.exec(parts[0].text);
    if (index === 0) return call('navigate', { url });
    steps ??= solution(last, url);
    return steps.next(last).value ?? 'Done.';
  };
}
