// A supplier's back end, small enough to read. Usage: node supplier.mjs [PORT]
import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

export const ACCOUNT = { user: 'dana', password: 'crate-and-pallet' };

const ORDER_COUNT = 26;
const PAGE_SIZE = 10;
const LOST = [1002, 1005, 1009, 1012, 1014, 1018, 1021, 1023, 1026];
/** The fifth of the lost ones. */
const MOVED = 1014;
const AT_CUSTOMS = [1007, 1019];
const CUSTOMERS = ['Okafor', 'Lindqvist', 'Tanaka', 'Moreau', 'Silva', 'Haddad', 'Novak'];

function trackingOf(number) {
  if (LOST.includes(number)) return 'Lost in transit';
  return AT_CUSTOMS.includes(number) ? 'Held at customs' : 'On its way';
}

function makeOrders() {
  return Array.from({ length: ORDER_COUNT }, (_, index) => {
    const number = 1001 + index;
    return {
      id: `SO-${number}`,
      customer: CUSTOMERS[index % CUSTOMERS.length],
      tracking: trackingOf(number),
      warning: number === MOVED ? 'The customer changed their address after this order was placed.' : undefined,
    };
  });
}

const layout = (title, body) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title><main><h1>${title}</h1>${body}</main>`;

const NAVIGATION = '<nav><a href="/orders">Pending orders</a> <a href="/reshipments">Reshipments</a></nav>';

const table = (headings, rows) =>
  `<table><thead><tr>${headings.map((heading) => `<th>${heading}`).join('')}<tbody>` +
  `${rows.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}`).join('')}`).join('')}</table>`;

function loginPage(failed) {
  return layout(
    'Sign in',
    `${failed ? '<p role="alert">Wrong name or password.</p>' : ''}
    <form method="post" action="/login">
      <label>Name <input name="user"></label>
      <label>Password <input name="password" type="password"></label>
      <button>Sign in</button>
    </form>`,
  );
}

function ordersPage(orders, number) {
  const rows = orders
    .slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE)
    .map(({ id, customer, tracking }) => [
      `<a href="/orders/${id}">${id}</a>`,
      customer,
      tracking === 'On its way' ? 'On time' : 'Overdue',
      `<a href="/tracking/${id}" target="_blank" rel="opener">Track</a>`,
    ]);
  const next = number * PAGE_SIZE < orders.length ? `<a href="/orders?page=${number + 1}">Next</a>` : '';
  return layout('Pending orders', NAVIGATION + table(['Order', 'Customer', 'Delivery', 'Parcel'], rows) + next);
}

function orderPage({ id, customer, warning }) {
  return layout(
    `Order ${id}`,
    `${NAVIGATION}<p>For ${customer}</p>
    <button onclick="document.querySelector('dialog').showModal()">Reship</button>
    <dialog aria-label="Reship ${id}?">
      ${warning ? `<p role="alert">${warning}</p>` : ''}
      <form method="post" action="/orders/${id}/reship">
        <button>Confirm</button> <button formmethod="dialog">Cancel</button>
      </form>
    </dialog>`,
  );
}

/** Listens on loopback. `reshipments` holds the id of each order that was sent again, once for each time. */
export async function startSupplier(port = 0) {
  const orders = makeOrders();
  const reshipments = [];
  const token = randomUUID();

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const [, section, id, verb] = pathname.split('/');
    const isPost = request.method === 'POST';
    if (section === 'login') {
      if (!isPost) return { html: loginPage(false) };
      const form = new URLSearchParams(await text(request));
      const isRight = form.get('user') === ACCOUNT.user && form.get('password') === ACCOUNT.password;
      return isRight ? { to: '/orders', cookie: `supplier=${token}; HttpOnly` } : { html: loginPage(true) };
    }
    if (!request.headers.cookie?.includes(token)) return { to: '/login' };

    const order = orders.find((candidate) => candidate.id === id);
    if (section === '') return { to: '/orders' };
    if (section === 'orders' && !id) return { html: ordersPage(orders, Number(searchParams.get('page')) || 1) };
    if (section === 'reshipments') {
      const rows = reshipments.map((sent) => [sent, 'Sent again']);
      return { html: layout('Reshipments', NAVIGATION + table(['Order', 'Status'], rows)) };
    }
    if (!order) return { status: 404, html: layout('Not found', '') };
    if (section === 'tracking') return { html: layout(`Parcel ${id}`, `<p role="status">${order.tracking}</p>`) };
    if (verb !== 'reship' || !isPost) return { html: orderPage(order) };
    reshipments.push(id);
    return { to: '/reshipments' };
  }

  const server = http.createServer(async (request, response) => {
    if (request.url === '/favicon.ico') return response.writeHead(204).end();
    const { html, to, cookie, status = to ? 303 : 200 } = await answer(request);
    const headers = {
      'content-type': 'text/html',
      ...(to && { location: to }),
      ...(cookie && { 'set-cookie': cookie }),
    };
    response.writeHead(status, headers).end(html);
  });
  await new Promise((resolve) => server.listen(port, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    orders,
    reshipments,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const { url } = await startSupplier(Number(process.argv[2] ?? 4100));
  console.log(`${url}: sign in as ${ACCOUNT.user}, with the password ${ACCOUNT.password}`);
}
