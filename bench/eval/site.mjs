// What the tasks' sites share.
import http from 'node:http';
import { text } from 'node:stream/consumers';

export const page = (title, body) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title><main><h1>${title}</h1>${body}</main>`;

export const table = (headings, rows) =>
  `<table><thead><tr>${headings.map((heading) => `<th>${heading}`).join('')}<tbody>` +
  `${rows.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}`).join('')}`).join('')}</table>`;

/** A form that is one button. */
export const button = (label, action) => `<form method="post" action="${action}"><button>${label}</button></form>`;

/**
 * Serves `routes` on loopback. Each is keyed by method and path, and makes HTML from the query's and the form's fields.
 * `posts` is all that the site was ever sent, as `{ path, ...fields }`, and is what tasks are judged by.
 */
export async function serve(routes) {
  const posts = [];
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    if (pathname === '/favicon.ico') return response.writeHead(204).end();
    const form = new URLSearchParams(await text(request).catch(() => ''));
    const fields = Object.fromEntries([...searchParams, ...form]);
    if (request.method === 'POST') posts.push({ path: pathname, ...fields });
    const html = routes[`${request.method} ${pathname}`]?.(fields);
    response.writeHead(html ? 200 : 404, { 'content-type': 'text/html' }).end(html ?? page('Not found', ''));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    posts,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
