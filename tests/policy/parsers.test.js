import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { catalogueModule, evaluate } from '../../scripts/build/modules.mjs';
import { prescan } from '../../src/cli/prescan.ts';
import { segmentsOf } from '../../src/cli/shell-line.ts';
import { socketRulesOf } from '../../src/drivers/chromium/browser/socket-filter.ts';
import { nameOf } from '../../src/drivers/chromium/downloads/responses.ts';
import { parseChord } from '../../src/engine/keys.ts';
import { addressFrom } from '../../src/parsers/address.ts';
import { millisecondsIn } from '../../src/parsers/argument-values.ts';
import { parseCommandLine, splitWords } from '../../src/parsers/command-line.ts';
import { matchesGlob } from '../../src/parsers/glob.ts';
import { destinationOf, matchesOrigin, parseOriginPattern, webOriginOf } from '../../src/parsers/origin-pattern.ts';
import { asMeant } from '../../src/parsers/plain-meaning.ts';
import { parseTarget } from '../../src/parsers/target.ts';
import { SettingsFile } from '../../src/platform/settings-file.ts';
import { settingsSchema } from '../../src/platform/settings-schema.ts';
import { Mask } from '../../src/policy/mask.ts';
import { parseSeed } from '../../src/policy/one-time-code.ts';
import { Rules } from '../../src/policy/rules.ts';
import { FrameSplitter } from '../../src/protocol/framing.ts';
import { Refusal } from '../../src/protocol/refusal.ts';
import { Journal } from '../../src/sessions/journal.ts';
import { withoutCredentials } from '../../src/text/credentials.ts';

const holds = (property, numRuns = 300) => fc.assert(property, { seed: 6, numRuns });

/** Text made of a parser's own tokens and of noise, with long runs that would show up any backtracking. */
function soup(...tokens) {
  const token = fc.constantFrom(...tokens);
  const run = fc.tuple(token, fc.constantFrom(40, 3000)).map(([text, times]) => text.repeat(times));
  return fc
    .array(fc.oneof(token, token, run, fc.string({ unit: 'binary', maxLength: 4 })))
    .map((parts) => parts.join(''));
}

function parsesOrRefuses(parse, text) {
  try {
    parse(text);
    return true;
  } catch (error) {
    return error instanceof Refusal;
  }
}

test('any text is a target, or is refused', () => {
  const text = soup(
    ...'"\'\\/(){}[],:=@ ',
    'e1',
    'ref=',
    'text=',
    'button',
    'getByRole(',
    'getByText(',
    'name:',
    '[ref=e1]',
  );
  holds(fc.property(text, (given) => void expect(parsesOrRefuses(parseTarget, given)).toBe(true)));
});

test('any text is a key chord, or is refused', () => {
  const text = soup(...'+- a', 'Control', 'ControlOrMeta', 'shift', 'Enter', 'constructor', '__proto__');
  holds(fc.property(text, (given) => void expect(parsesOrRefuses(parseChord, given)).toBe(true)));
});

const { commands } = (await evaluate("export { default as all } from 'tabyard:catalogue';", [catalogueModule])).all;
const argumentNames = commands.flatMap(({ args }) => Object.keys(args.properties ?? {}).map((name) => `--${name} `));
const commandWords = commands.map(({ name }) => `${name} `);

// A parser that backtracks on one of the long runs outlasts the test's deadline.
test.each([
  [
    'command line or line of a batch',
    (text) => parseCommandLine(splitWords(text), commands),
    [...'"\'\\ =-#{[', '--', '-i', '__proto__=', ...commandWords, ...argumentNames],
  ],
  ['list of a CLI’s words', (text) => prescan(text.split(' ')), [' ', '--', '-h', '--json', '--profile', '=', 'help']],
  ['shell line for the hook', segmentsOf, [...'"\'\\ ;&|$(`\n<#', 'tabyard ']],
  ['time', millisecondsIn, [...'0.9 sm', 'ms']],
  ['address', addressFrom, [...':/.@[]~%?# ', 'http', 'localhost', 'xn--a', '443']],
  [
    'address that a browser names',
    (text) => [destinationOf(text), webOriginOf(text)],
    [...':/.@[]?#', 'http://', 'ws://', 'xn--a', '80'],
  ],
  ['glob', (text) => matchesGlob(text, `http://a/${text}!`), [...'*/?{},\\[a']],
  ['seed of one-time codes', parseSeed, ['otpauth://', 'totp/', '?secret=', '&digits=', 'AB23', '=', ' ', '%']],
  [
    'settings file',
    (text) => new SettingsFile('settings.json', text),
    [...'{}[]",:\n\\', '//', '/*', '"version"', '1', '"__proto__"'],
  ],
  ['line of a log', withoutCredentials, [...'"=:&?<>{\\ ', 'token', 'Bearer ', 'eyJ', '%22', 'password']],
  [
    'header of a download',
    (value) =>
      nameOf({ request: { url: `http://a/${value}` }, responseHeaders: [{ name: 'content-disposition', value }] }),
    [...'";\\%\' ', 'filename=', 'filename*=', "utf-8''"],
  ],
])('any text is a %s, or is refused', (_, parse, tokens) => {
  holds(
    fc.property(soup(...tokens), (given) => void expect(parsesOrRefuses(parse, given)).toBe(true)),
    150,
  );
});

test('any JSON given for any command’s arguments is taken as meant, or left for the check', () => {
  holds(
    fc.property(fc.constantFrom(...commands), fc.jsonValue(), ({ args }, value) => {
      const given = Object.fromEntries(Object.keys(args.properties ?? {}).map((name) => [name, value]));
      const once = asMeant(given, args);
      expect(Object.keys(given)).toEqual(expect.arrayContaining(Object.keys(once)));
    }),
  );
});

describe('socket framing', () => {
  test('gives the same frames however the bytes are cut', () => {
    const message = fc.string({ unit: 'grapheme' }).map(JSON.stringify);
    holds(
      fc.property(fc.array(message), fc.array(fc.nat(9)), (messages, sizes) => {
        const bytes = Buffer.from(messages.map((text) => `${text}\0`).join(''));
        const splitter = new FrameSplitter();
        let at = 0;
        const frames = [...sizes, bytes.length].flatMap((size) => {
          at += size;
          return splitter.push(bytes.subarray(at - size, at));
        });
        expect(frames.map(String)).toEqual(messages);
      }),
    );
  });

  test('never hands on more than its limit, whatever comes', () => {
    const chunk = fc.uint8Array({ max: 12, maxLength: 30 }).map((bytes) => Buffer.from(bytes));
    holds(
      fc.property(fc.array(chunk), (chunks) => {
        const splitter = new FrameSplitter(16);
        try {
          expect(chunks.flatMap((bytes) => splitter.push(bytes)).filter(({ length }) => length > 16)).toEqual([]);
        } catch (error) {
          expect(error).toBeInstanceOf(RangeError);
        }
      }),
    );
  });
});

test('a journal torn anywhere keeps every whole line, and takes new ones', () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tabyard-test-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, 'journal.jsonl');
  const write = (id, text) => {
    const journal = new Journal(folder);
    journal.finish({ id, command: 'click', digest: 'd' }, { text });
    journal.close();
    return fs.statSync(file).size;
  };
  const texts = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1, maxLength: 4 });
  holds(
    fc.property(texts, fc.nat(), fc.uint8Array(), (said, where, debris) => {
      fs.rmSync(file, { force: true });
      const ends = said.map((text, index) => write(`r${index}`, text));
      const cut = where % ends.at(-1);
      fs.truncateSync(file, cut);
      if (!ends.includes(cut)) fs.appendFileSync(file, debris);
      write('after', 'new');
      const journal = new Journal(folder);
      const found = [...said.keys()].map((index) => journal.receiptOf(`r${index}`)?.text);
      expect(found).toEqual(said.map((text, index) => (ends[index] <= cut ? text : undefined)));
      expect(journal.receiptOf('after').text).toBe('new');
    }),
    100,
  );
});

describe('origin patterns', () => {
  const matches = (pattern, url) => matchesOrigin(parseOriginPattern(pattern), destinationOf(url));

  test.each([
    ['shop.test', 'http://shop.test:8080/a', true],
    ['shop.test', 'wss://SHOP.test./', true],
    ['shop.test', 'https://www.shop.test', false],
    ['shop.test', 'https://shop.test@other.test', false],
    ['*.shop.test', 'https://shop.test', true],
    ['*.shop.test', 'https://a.b.shop.test', true],
    ['*.shop.test', 'https://myshop.test', false],
    ['https://shop.test/', 'https://shop.test:443', true],
    ['https://shop.test', 'https://shop.test:8443', false],
    ['https://shop.test', 'http://shop.test', false],
    ['http://localhost:*', 'http://localhost:3000', true],
    ['https://*', 'https://any.test:8443', true],
    ['bücher.test', 'https://xn--bcher-kva.test', true],
    ['192.0.2.1', 'http://0xc0000201', true],
    ['192.0.2.1', 'http://[::ffff:192.0.2.1]', true],
    ['[2001:db8:0::1]:81', 'http://[2001:db8::1]:81', true],
  ])('%s against %s is %s', (pattern, url, expected) => {
    expect(matches(pattern, url)).toBe(expected);
  });

  test.each([
    '',
    'a.test/path',
    'a.test,b.test',
    'a.test;b.test',
    'ftp://a.test',
    'a.*.test',
    '*a.test',
    '.a.test',
    'a.test:99999',
    'u@a.test',
    '*.*',
  ])('%j is none', (text) => expect(parseOriginPattern(text)).toBeUndefined());

  test('any text is read or turned down, and any address can be compared', () => {
    const text = soup(...'*.:/[]@%a1', 'http://', 'https://', '*.', '::ffff:');
    holds(
      fc.property(text, text, (pattern, address) => {
        const [parsed, destination] = [parseOriginPattern(pattern), destinationOf(`http://${address}`)];
        expect([true, false, undefined]).toContain(parsed && destination && matchesOrigin(parsed, destination));
      }),
    );
  });

  test('the browser’s rules for WebSockets judge as the policy does', () => {
    const one = (...choices) => fc.constantFrom(...choices);
    const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
    const host = one('a.test', 'b.a.test', 'ba.test', '192.0.2.1', '[::1]');
    const pattern = joined(
      one('', 'http://', 'https://'),
      fc.oneof(host, one('*', '*.a.test')),
      one('', ':*', ':80', ':443', ':81'),
    );
    const url = joined(one('ws://', 'wss://'), host, one('', ':80', ':443', ':81', ':810')).map(
      (text) => new URL(text),
    );
    const list = fc.array(pattern, { maxLength: 2 });
    holds(
      fc.property(list, list, url, (allowed, blocked, { href, hostname }) => {
        const rules = new Rules(
          settingsSchema.parse({ 'policy.allowedOrigins': allowed, 'policy.blockedOrigins': blocked }),
        );
        const decisive = JSON.parse(socketRulesOf(rules)).findLast(
          ({ condition: { regexFilter = '', requestDomains = [hostname] } }) =>
            new RegExp(regexFilter).test(href) && `.${hostname}`.endsWith(`.${requestDomains[0]}`),
        );
        expect(decisive?.action.type === 'block').toBe(rules.objectionTo(destinationOf(href)) !== undefined);
      }),
      3000,
    );
  });
});

describe('the mask', () => {
  test('leaves nothing of a value, in any usual spelling, whole or cut short', () => {
    const value = fc
      .string({
        unit: fc.oneof(fc.constantFrom(...' &"\\%+<\n#'), fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 })),
      })
      .map((middle) => `Zq81${middle}wX27`);
    const spelling = fc.constantFrom(
      String,
      encodeURIComponent,
      encodeURI,
      (text) => JSON.stringify(text).slice(1, -1),
      (text) => String(new URLSearchParams({ '': text })).slice(1),
    );
    holds(
      fc.property(value, spelling, fc.nat(), (secret, spell, where) => {
        const spelt = spell(secret);
        const kept = 4 + (where % (spelt.length - 4));
        const text = `a${spelt}b ${spelt.slice(0, kept)}… and …${spelt.slice(-kept)}`;
        expect(new Mask([secret]).text(text)).toBe('a***b ***… and …***');
      }),
    );
  });

  test('takes a short value only as a word, and overlapping values as one', () => {
    expect(new Mask(['4071']).value({ pin: 4071, text: 'pin=4071 order 140712', 4071: 1 })).toEqual({
      pin: '***',
      text: 'pin=*** order 140712',
      '***': 1,
    });
    expect(new Mask(['password']).and(new Mask(['word-of-honour'])).text('password-of-honour')).toBe('***');
  });
});
