// An app with 30 invoices to approve. It would approve one twice, and five of them go wrong in some way.
import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

export const IDS = Array.from({ length: 30 }, (_, index) => index + 1);
export const ODD = { missing: 7, conflict: 12, slow: 3, cutOff: 23, empty: 27 };
const SLOW_MS = 9000;

export async function startApp(port = 0) {
  /** Every submit that has arrived, and those of them that were taken. */
  const submits = [];
  const approved = [];

  const pageOf = (id) => `<!doctype html><title>Invoice ${id}</title>
    <h1>Invoice ${id}</h1><p id="state">${approved.includes(id) ? 'Approved' : 'Open'}</p>
    <table><thead><tr><th>Item<th>Amount</thead><tbody>${id === ODD.empty ? '' : `<tr><td>Crates<td>${id}0.00`}</table>
    <a href="/invoices/${id}/scan">Scan</a>
    <form method="post"><button>Approve</button></form>`;

  const server = http.createServer(async ({ method, url }, response) => {
    const send = (status, html) => response.writeHead(status, { 'content-type': 'text/html' }).end(html);
    const [, number, scan] = /^\/invoices\/(\d+)(\/scan)?$/.exec(url) ?? [];
    const id = Number(number);
    if (!IDS.includes(id) || id === ODD.missing) return send(404, '<h1>Sorry</h1>');
    if (scan) {
      const content = `The scan of invoice ${id}\n`.repeat(200);
      const disposition = `attachment; filename=scan-${id}.txt`;
      response.writeHead(200, { 'content-disposition': disposition, 'content-length': content.length });
      return id === ODD.cutOff
        ? response.write(content.slice(0, 2000), () => response.destroy())
        : response.end(content);
    }
    if (method === 'GET') return send(200, pageOf(id));
    submits.push(id);
    if (id === ODD.conflict) return send(409, '<h1>Sorry</h1>');
    approved.push(id);
    if (id === ODD.slow) await delay(SLOW_MS);
    return send(200, pageOf(id));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, submits, approved, close };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) console.log((await startApp(4200)).url);
