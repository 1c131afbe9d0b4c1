// Text for fitting the token estimate, by kind. It needs a Debian system with its translations and python3-doc.
import fs from 'node:fs';
import path from 'node:path';
import { inRoot } from '../build/project.mjs';

const LOCALES = '/usr/share/locale';
const MANUAL = '/usr/share/doc/python3.11/html';
const LEAST_MESSAGES = 1500;
/** The web's main languages, and more so those with thousands of characters to learn. */
const LANGUAGE_WEIGHTS = { zh_CN: 8, zh_TW: 4, ja: 5, ko: 5, en: 3, es: 3, de: 3, fr: 3, ru: 3, pt_BR: 2, ar: 2 };
const ROLES = (
  'link link link link button button textbox heading checkbox radio combobox option menuitem tab img listitem list ' +
  'navigation main dialog table searchbox switch slider group region form banner contentinfo treeitem iframe alert'
).split(' ');
const STATES = 'focused checked disabled expanded selected guessed level=2 level=3 required hidden'.split(' ');

let seed = 1;
export function randomBelow(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return Math.floor((seed / 2 ** 32) * limit);
}
const pick = (items) => items[randomBelow(items.length)];
const times = (count, make) => Array.from({ length: count }, make);
const randomText = (alphabet, length) => times(length, () => pick(alphabet)).join('');
const range = (first, last) => times(last - first + 1, (_, offset) => String.fromCodePoint(first + offset));

function filesIn(folder, pattern) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => pattern.test(name));
  return names.sort().map((name) => path.join(folder, name));
}
const textsIn = (folder, pattern) => filesIn(folder, pattern).map((file) => fs.readFileSync(file, 'utf8'));
const linesOf = (texts) => texts.flatMap((text) => text.split('\n')).filter((line) => line.trim() && line.length < 400);

/** The originals (at offset 12) or the translations (at 16) in a gettext catalogue, without their markup. */
function messagesIn(file, tableOffset) {
  const bytes = fs.readFileSync(file);
  if (bytes.readUInt32LE(0) !== 0x950412de) return [];
  const table = bytes.readUInt32LE(tableOffset);
  return times(bytes.readUInt32LE(8), (_, index) => {
    const start = bytes.readUInt32LE(table + index * 8 + 4);
    return bytes.toString('utf8', start, start + bytes.readUInt32LE(table + index * 8)).split('\0')[0];
  })
    .map((message) =>
      message
        .replace(/%[\d$.-]*[a-z]+|[_&]/g, '')
        .replace(/\s+/g, ' ')
        .trim(),
    )
    .filter((message) => message && message.length < 300 && !message.includes('\ufffd'));
}

function languages() {
  // Lists of countries and keyboards are foreign names, not text in the language.
  const catalogues = (locale) => filesIn(path.join(LOCALES, locale), /^(?!.*(iso_|xkeyboard)).*\.mo$/);
  const locales = fs.readdirSync(LOCALES).filter((name) => /^(?!en)[a-z]{2,3}(_[A-Z]+)?$/.test(name));
  const translated = locales.map((locale) => [locale, catalogues(locale).flatMap((file) => messagesIn(file, 16))]);
  const english = catalogues('de').flatMap((file) => messagesIn(file, 12));
  return { en: english, ...Object.fromEntries(translated.filter(([, lines]) => lines.length >= LEAST_MESSAGES)) };
}

function snapshotLine(text) {
  const indent = '  '.repeat(randomBelow(7));
  const ref = `[ref=e${1 + randomBelow(10 ** (1 + randomBelow(4)))}]`;
  const name = text
    .split(' ', 1 + randomBelow(4))
    .join(' ')
    .slice(0, 40);
  const forms = [
    `- ${pick(ROLES)} "${name}" ${ref}`,
    `- ${pick(ROLES)} "${name}" ${ref}`,
    `- ${pick(ROLES)} "${name}" ${ref} [${pick(STATES)}]`,
    `- ${pick(ROLES)} ${ref}${pick(['', `: ${name}`])}`,
    `- text: ${text}`,
    `- row: ${name} | ${number()} | ${number()}`,
  ];
  return indent + pick(forms);
}

function number() {
  const digits = (count) => randomText('0123456789', count);
  const forms = [
    digits(1 + randomBelow(12)),
    `${pick(['$', '€', '-', ''])}${digits(2)},${digits(3)}.${digits(2)}`,
    `20${digits(2)}-${digits(2)}-${digits(2)}${pick([' ', 'T'])}${digits(2)}:${digits(2)}`,
    `${digits(1)}.${digits(1 + randomBelow(6))}${pick(['%', ' kB', ''])}`,
  ];
  return pick(forms);
}

/** Lines by kind of text. Each kind counts as often as its `weight` says. */
export function corpus() {
  const sources = textsIn(path.join(MANUAL, '_sources'), /\.txt$/);
  const pages = textsIn(path.join(MANUAL, 'howto'), /\.html$/);
  const shown = textsIn(path.join(MANUAL, 'library'), /\.html$/).map((page) => page.replace(/<[^>]*>|&[#\w]+;/g, ''));
  const prose = linesOf([...shown, ...textsIn('/usr/share/common-licenses', /./)]).map((line) => line.trim());
  const letters = [...range(48, 57), ...range(65, 90), ...range(97, 122)];
  const emoji = [...range(0x1f300, 0x1f64f), ...range(0x1f680, 0x1f6c5), ...range(0x1f910, 0x1f9ff), '✅', '❤️', '⚠️'];
  const blocks = times(511, (_, block) => range((block + 1) * 128, (block + 1) * 128 + 127)).filter(
    ([first]) => !/\p{Surrogate}/u.test(first),
  );
  const random = (alphabet) => times(5000, () => randomText(alphabet, 8 + randomBelow(60)));
  const kinds = [
    ['prose', 8, prose],
    ['snapshot', 10, times(60_000, () => snapshotLine(pick(prose)))],
    ['markup', 2, linesOf([...sources.slice(0, 60), ...pages])],
    ['code', 4, linesOf(textsIn(inRoot('node_modules/monaco-editor/esm/vs/base'), /\.(js|css)$/))],
    ['json', 2, linesOf(textsIn(inRoot('node_modules/devtools-protocol/json'), /\.json$/))],
    ['urls', 2, sources.flatMap((text) => text.match(/https?:\/\/[^\s>`]+/g) ?? [])],
    ['numbers', 1, times(5000, () => times(4, number).join(pick([' ', ', ', ' | '])))],
    ['base64', 2, random([...letters, '+', '/'])],
    ['base36', 1, random(letters.filter((letter) => !/[A-Z]/.test(letter)))],
    ['hex', 1, random('0123456789abcdef0123456789abcdef-')],
    ['emoji', 1, times(5000, () => `${randomText(emoji, 1 + randomBelow(4))} ${pick(prose).split(' ')[0]}`)],
    ['any character', 2, times(20_000, () => randomText(pick(blocks), 12))],
    ...Object.entries(languages()).map(([locale, lines]) => [
      locale,
      LANGUAGE_WEIGHTS[locale] ?? 1,
      lines.map((line) => (randomBelow(5) ? line : snapshotLine(line))),
    ]),
  ];
  return kinds.map(([name, weight, lines]) => ({ name, weight, lines }));
}
