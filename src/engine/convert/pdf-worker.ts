import { parentPort, workerData } from 'node:worker_threads';
import { extractText, getDocumentProxy } from 'unpdf';

const { text } = await extractText(await getDocumentProxy(new Uint8Array(workerData as Uint8Array), { verbosity: 0 }));
parentPort?.postMessage(
  text.map((page, index) => `## Page ${index + 1} of ${text.length}\n\n${page.trim() || '(no text)'}`).join('\n\n'),
);
