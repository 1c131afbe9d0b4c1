import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { vi } from 'vitest';

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

/** Entries are numbered, since beacons can overtake each other, and carry the round, since they can outlive a test. */
const prelude = (round) => `<!doctype html><meta charset="utf-8"><script>
  const $ = (id) => document.getElementById(id);
  const log = ((page, count) => (entry) =>
    void navigator.sendBeacon('/log', JSON.stringify({ round: ${round}, page, index: count++, entry })))(Math.random(), 0);
</script>`;

/**
 * A web server on loopback, under two names that browsers treat as different sites.
 *
 * Pages get `$(id)` and `log(entry)`, and THIS_SITE and OTHER_SITE in their HTML become the two origins.
 * `/slow?ms=N` answers late, and `/never` not at all. `folders` maps a first path segment to a folder of files.
 */
export async function serveSite(folders = {}) {
  const routes = new Map();
  const arrivals = new Map();
  let round = 0;
  let lastPage = 0;

  const server = http.createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const route = routes.get(pathname);
    if (typeof route === 'function') route(request, response);
    else if (route !== undefined) sendPage(route, response);
    else if (pathname === '/log')
      request.toArray().then(
        (chunks) => record(chunks, response),
        () => {},
      );
    else if (pathname === '/slow') setTimeout(() => response.end('ok'), Number(searchParams.get('ms'))).unref();
    else if (pathname === '/favicon.ico') response.writeHead(204).end();
    else if (pathname !== '/never') sendFile(folders, pathname, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();

  function sendPage(html, response) {
    response.writeHead(200, { 'content-type': TYPES['.html'] });
    response.end(prelude(round) + html.replaceAll('THIS_SITE', site.url).replaceAll('OTHER_SITE', site.otherUrl));
  }

  function record(chunks, response) {
    response.end();
    const { page, index, entry, ...sent } = JSON.parse(Buffer.concat(chunks));
    if (sent.round !== round) return;
    const { early, next } = arrivals.get(page) ?? { early: new Map(), next: 0 };
    early.set(index, entry);
    let due = next;
    while (early.has(due)) site.log.push(early.get(due++));
    arrivals.set(page, { early, next: due });
  }

  const site = {
    url: `http://127.0.0.1:${port}`,
    otherUrl: `http://localhost:${port}`,
    /** What pages have logged so far: any JSON values, in each page's own order. */
    log: [],
    /** Serves HTML, or a `(request, response)` handler, at a path. Returns the URL. */
    route(pathname, content) {
      routes.set(pathname, content);
      return site.url + pathname;
    },
    /** Serves HTML at a path of its own. Returns the URL. */
    page: (html) => site.route(`/page-${++lastPage}`, html),
    /** The log, once it has `count` entries. */
    async logged(count = 1) {
      const check = () => {
        if (site.log.length < count) throw new Error(`Waited for ${count} entries: ${JSON.stringify(site.log)}`);
      };
      await vi.waitFor(check, { timeout: 20_000, interval: 5 });
      return [...site.log];
    },
    /** Empties the log, ignores the pages served so far, and frees the connections that they hold. */
    reset() {
      round++;
      site.log.length = 0;
      arrivals.clear();
      server.closeAllConnections();
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return site;
}

function sendFile(folders, pathname, response) {
  const [, mount, ...rest] = pathname.split('/');
  const file = folders[mount] && path.join(folders[mount], ...rest);
  if (!file || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': TYPES[path.extname(file)] ?? 'application/octet-stream' });
  fs.createReadStream(file).pipe(response);
}
