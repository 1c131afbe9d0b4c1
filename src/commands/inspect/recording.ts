import { createReadStream, existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import { extname } from 'node:path';
import { z } from 'zod';
import { Video } from '../../engine/inspect/video.ts';
import { writeOutput } from '../../platform/write.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Outcome } from '../../render/outcome.ts';
import type { Part } from '../../sessions/session.ts';
import { sizeText } from '../../view/events.ts';
import { type Call, type CommandSet, defineCommand } from '../define.ts';

const recording = { topic: 'Debug', readOnly: false, blockedByDialog: true };
const file = z.string().optional().describe('The file (default: a new one in the session’s folder)');
/** Each session's film, with the file that the caller named for it. */
const FILMING: Part<{ film?: { video: Video; output: string | undefined } }> = {
  create: () => ({}),
  fork: 'fresh',
  rename: 'keep',
  // A film ends by itself when its tab goes.
  release: 'keep',
  restart: 'fresh',
  end: 'drop',
};

async function saved(path: string, hint = ''): Promise<Outcome> {
  return { text: `saved ${path} (${sizeText((await fs.stat(path)).size)})${hint}`, files: [path] };
}

const startVideo = defineCommand({
  ...recording,
  name: 'video start',
  summary: 'Begin to film the tab',
  details: 'It needs ffmpeg. Pauses are cut to three seconds, and a film ends by itself after an hour.',
  examples: ['video start', 'video start demo.mp4 --fps 25'],
  args: z.object({
    output: file,
    fps: z.number().int().min(1).max(60).default(15).describe('Frames a second'),
    size: z
      .string()
      .regex(/^\d{2,4}x\d{2,4}$/, 'expected WIDTHxHEIGHT')
      .optional()
      .describe('WIDTHxHEIGHT (default: the viewport’s)'),
  }),
  positionals: ['output'],
  safety: 'read',
  paths: { output: 'write' },
  async run(call, { output, fps, size }) {
    const { op, runtime } = call;
    const filming = runtime.session.parts.get(FILMING);
    if (filming.film) throw new Refusal('invalid_arguments', 'This session is filming already.', 'video stop');
    if (output && !/\.(webm|mp4)$/.test(output))
      throw new Refusal('invalid_arguments', 'A film’s name ends in .webm or .mp4.');
    const tab = await call.tabOrNew();
    const viewport = await tab.frames.inMain(op, (world) => world.call(op, 'viewport'));
    const [width = viewport.width, height = viewport.height] = size?.split('x').map(Number) ?? [];
    // A file that exists is replaced only by a film that is whole.
    const file =
      output && !existsSync(output) ? output : runtime.session.newFile(`video${extname(output ?? 'video.webm')}`);
    filming.film = { video: await Video.start(op, tab, { file, width, height, fps }), output };
    const meanwhile = output && output !== file ? `; the film is in ${file} until then` : '';
    return { text: `filming tab ${tab.id}, until video stop${meanwhile}` };
  },
});

const stopVideo = defineCommand({
  ...recording,
  name: 'video stop',
  summary: 'End the film, and get its file',
  examples: ['video stop'],
  args: z.object({}),
  safety: 'read',
  paths: {},
  async run({ op, outputs, runtime: { session } }) {
    const filming = session.parts.get(FILMING);
    const { video, output } = filming.film ?? {};
    if (!video) throw new Refusal('not_found', 'This session is not filming.', 'video start');
    filming.film = undefined;
    await video.finish(op);
    const { file } = video.options;
    if (output === undefined || output === file) await outputs.record(file, output ? 'output' : 'scratch');
    else await outputs.write(output, () => writeOutput(output, createReadStream(file))).then(() => fs.rm(file));
    return saved(output ?? file);
  },
});

/** Playwright does the tracing, in the session's runner. */
async function inRunner(call: Call, code: string): Promise<void> {
  const { refusal } = await call.invoke({ command: 'run', args: { code } });
  if (refusal)
    throw new Refusal(
      refusal.code,
      refusal.message,
      refusal.ask ? refusal.next : 'trace start, then trace stop',
      refusal.ask,
    );
}

const startTrace = defineCommand({
  ...recording,
  name: 'trace start',
  summary: 'Begin a Playwright trace',
  details:
    'It has the session’s pictures, requests and console, and the steps of its programs. It ends unsaved with the runner.',
  examples: ['trace start'],
  args: z.object({}),
  safety: 'program',
  paths: {},
  async run(call) {
    await inRunner(call, 'await context.tracing.start({ screenshots: true, snapshots: true })');
    return { text: 'tracing, until trace stop' };
  },
});

const stopTrace = defineCommand({
  ...recording,
  name: 'trace stop',
  summary: 'End the trace, and get its file',
  examples: ['trace stop', 'trace stop trace.zip'],
  args: z.object({ output: file }),
  positionals: ['output'],
  safety: 'program',
  paths: { output: 'write' },
  async run(call, { output }) {
    const path = await call.newFile('trace.zip');
    await inRunner(call, `await context.tracing.stop({ path: ${JSON.stringify(path)} })`);
    if (output) await writeOutput(output, createReadStream(path), { isPrivate: true }).then(() => fs.rm(path));
    return saved(output ?? path, ', for playwright show-trace');
  },
});

export default { commands: [startVideo, stopVideo, startTrace, stopTrace], tools: [] } satisfies CommandSet;
