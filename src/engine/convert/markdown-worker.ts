import { parentPort, workerData } from 'node:worker_threads';
import { NodeHtmlMarkdown } from 'node-html-markdown';

const markdown = NodeHtmlMarkdown.translate(workerData as string, {
  bulletMarker: '-',
  maxConsecutiveNewlines: 2,
  useInlineLinks: false,
  // Page text must not become markup. An underscore within a word is none, and is common in names.
  globalEscape: [/[\\`*[\]]|<(?=[a-z/!?])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/giu, '\\$&'],
});
// The padding that lines up a table's columns costs tokens.
const unpadded = (line: string): string => line.replace(/ {2,}/g, ' ').replace(/-{4,}/g, '---');
const tidied = (part: string): string => (part.startsWith('```') ? part : part.startsWith('|') ? unpadded(part) : '');
parentPort?.postMessage(markdown.replace(/^```[\s\S]*?^```$|^\|.*\|$| +$(?=\n\n)/gm, tidied));
