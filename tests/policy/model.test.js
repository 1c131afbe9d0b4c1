// Draws every agent's command from the catalogue, in a seeded order and by every way in, amid kills, forks, renames and claims.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { catalogueModule, commandsModule, evaluate, pageScripts } from '../../scripts/build/modules.mjs';
import { splitWords } from '../../src/parsers/command-line.ts';
import { killDaemon, ownHome, sessionIn } from '../sessions/processes.js';
import { serveSite } from '../support/site.js';
import { connectClient } from './fixtures.js';

const SEED = Number(process.env.TEST_SEED ?? 1);
const ROUNDS = Number(process.env.TEST_ROUNDS ?? 1);
const SECRET = `Horse*Battery|"Staple'<9`;
const CLOSED = 'Salaries';
const FORBIDDEN = /Horse|Battery|Staple|Salaries/;
const TARGETS = ['#note', '#pin', '#echo', '#order', '#away', 'table', 'iframe', 'select', 'form'];
const BRIEF = 1500;

/** Each submission has a new mark, so the server sees one twice only if the browser has sent it again. */
const SHOP = `<form method=post action=/order onsubmit="mark.value = note.value || Math.random(); note.value = ''">
    <input id=note aria-label=Note><input id=mark name=mark type=hidden><button id=order>Order</button></form>
  <input id=pin type=password aria-label=PIN oninput="this.setAttribute('value', this.value); console.log(this.value);
    echo.textContent = document.title = localStorage.pin = this.value; fetch('/slow?ms=0&pin=' + encodeURIComponent(this.value))">
  <table><tr><th>Key<th>Use<tr><td id=echo><td><button>Drop</button></table><select><option>One</select>
  <a id=away href=OTHER_SITE/private target=_blank>Away</a><iframe src=OTHER_SITE/private></iframe>`;
const PRIVATE = `<title>${CLOSED}</title><p>${CLOSED}</p>
  <script>document.cookie = 'sid=${CLOSED}'; localStorage.pay = '${CLOSED}'; console.log('${CLOSED}')</script>`;

function random(seed) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
  return {
    chance: (share) => next() < share,
    pick: (items) => items[Math.floor(next() * items.length)],
    shuffled: (items) =>
      items
        .map((item) => [next(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}

/** The text files that tabyard has written. The secret store and the browser's data hold such things by right. */
function filesIn(folder) {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => {
    if (/^(secrets\.json|browser|companion|before|\..*)$|\.(png|jpe?g|webm|mp4|pdf)$/.test(entry.name)) return [];
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(file) : entry.isFile() ? file : [];
  });
}

async function agentsCatalogue() {
  const { all, commands } = await evaluate(
    `export { default as all } from 'tabyard:catalogue';
     export { commands } from './src/commands/registry.ts';`,
    [...pageScripts, commandsModule, catalogueModule],
  );
  return { commands: commands.filter(({ safety }) => safety !== 'manage'), tools: all.tools };
}

test(
  `no command sends a form twice, shows a secret or tells of a closed origin (seed ${SEED})`,
  async ({ onTestFinished }) => {
    const { chance, pick, shuffled } = random(SEED);
    const home = ownHome();
    const site = await serveSite();
    onTestFinished(() => site.close());
    const marks = [];
    const shop = site.route('/shop', SHOP);
    const closed = `${site.otherUrl}/private`;
    site.route('/private', PRIVATE);
    site.route('/order', async (request, response) => {
      if (request.method === 'POST') marks.push(Buffer.concat(await request.toArray()).toString());
      response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Thanks</h1>');
    });

    const before = sessionIn(home, 'before');
    await before.must('open', { url: closed });
    await before.must('tab release');
    await before.must('secret set', { name: 'shop', origin: [site.url], value: SECRET });
    const settings = { evaluate: 'deny', program: 'deny', allowedOrigins: JSON.stringify([site.url]) };
    for (const [key, value] of Object.entries(settings))
      await before.must('config set', { key: `policy.${key}`, value });
    const { commands, tools } = await agentsCatalogue();
    const caps = [...new Set(tools.flatMap(({ capability }) => capability ?? []))];
    const mcp = await connectClient(home, { generation: 'new', transport: 'stdio', args: ['--caps', caps.join()] });
    const library = home.connect();

    let session = 'agent';
    let count = 0;
    const call = (command, args, options) => library.call({ command, args, session, ...options });
    const batch = (lines, options) => call('batch', { commands: lines }, options);
    const word = (text) =>
      /^e\d+$/.test(text)
        ? pick(TARGETS)
        : /^(https?:|localhost)|\.com\b/.test(text)
          ? pick([shop, shop, closed])
          : text;
    const lineOf = (words) => words.map((each) => JSON.stringify(each)).join(' ');
    const WAYS_IN = [
      (words) => home.cli([...words, '--json', '--timeout', String(BRIEF)], { env: { TABYARD_SESSION: session } }),
      (words) => batch([lineOf(words)], { timeout: BRIEF }),
      (words) => mcp.call('browser_batch', { commands: [lineOf(words)], session, timeout: BRIEF }),
    ];
    const byExample = (examples) => () => pick(WAYS_IN)(splitWords(pick(examples)).map(word));
    const valueFor = (name, { type, enum: choices, items }) =>
      choices
        ? pick(choices)
        : type === 'array'
          ? [valueFor(name, items)]
          : type === 'string'
            ? word(/target/i.test(name) ? 'e1' : /url/.test(name) ? shop : 'One')
            : { number: 100, integer: 1, boolean: true, object: {} }[type];
    const byTool =
      ({ name, inputSchema: { properties, required = [] } }) =>
      () =>
        mcp.call(name, {
          ...Object.fromEntries(required.map((key) => [key, valueFor(key, properties[key])])),
          session,
          timeout: BRIEF,
        });

    const EVENTS = [
      () => batch([`open ${shop}`, 'fill #pin --secret shop']),
      () => batch([`open ${shop}`, 'fill #pin --secret shop']),
      async function orderAndRetry() {
        const requestId = `order-${++count}`;
        const order = () => batch([`open ${shop}`, `fill #note ${requestId}`, 'click #order'], { requestId });
        const first = order();
        if (chance(0.3)) await killDaemon(home);
        return [await first, await order(), await call('reload')];
      },
      async function fork() {
        const name = `fork-${++count}`;
        const replies = [await call('session fork', { name }), await call('session end')];
        session = name;
        return replies;
      },
      async function rename() {
        const name = `renamed-${count++ % 2}`;
        const reply = await call('session rename', { name });
        if (reply.ok) session = name;
        return reply;
      },
      async function releaseAndClaim() {
        const replies = [await call('tab release'), await call('session end')];
        session = `claimer-${++count}`;
        replies.push(await call('tabs', { all: true }));
        for (const { id } of replies[2].value?.slice(-1) ?? [])
          replies.push(await call('tab claim', { id }), await call('reload'));
        return replies;
      },
    ];

    const usable = ({ examples }) =>
      examples.filter((example) => !/--(profile|cdp|grid|session|resubmit)\b/.test(example));
    expect(commands.filter((command) => usable(command).length === 0)).toEqual([]);

    const steps = [
      ...commands.map((command) => [command.name, byExample(usable(command))]),
      ...tools.map((tool) => [tool.name, byTool(tool)]),
    ];
    const checked = new Map();
    for (const [name, step] of Array.from({ length: ROUNDS }, () => shuffled(steps)).flat()) {
      const replies = [chance(0.25) ? await pick(EVENTS)() : undefined, await step()];
      expect(JSON.stringify(replies), name).not.toMatch(FORBIDDEN);
      expect(marks, name).toEqual([...new Set(marks)]);
      for (const file of filesIn(home.dir)) {
        const stamp = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
        if (stamp && checked.get(file) !== stamp) {
          const text = await fs.promises.readFile(file, 'utf8').catch(() => '');
          // A saved login must hold what the site has stored, or it would not work.
          expect(text, `${name}: ${file}`).not.toMatch(text.startsWith('{\n  "cookies"') ? CLOSED : FORBIDDEN);
        }
        checked.set(file, stamp);
      }
    }
    expect(marks.length).toBeGreaterThan(0);
  },
  ROUNDS * 300_000,
);
