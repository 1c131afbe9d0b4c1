import path from 'node:path';
import { z } from 'zod';
import { bringIntoView, type Capture, type CaptureOptions, capture } from '../../engine/capture.ts';
import { type Legend, withLabels } from '../../engine/labels.ts';
import { locate } from '../../engine/locate.ts';
import { takeSnapshot } from '../../engine/snapshot.ts';
import type { Tab } from '../../engine/tab.ts';
import { writeOutput } from '../../platform/write.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type Part, type View, view, warning } from '../../render/outcome.ts';
import { snapshotView } from '../../render/page.ts';
import { counted } from '../../view/line.ts';
import { renderRevealed } from '../../view/render/changes.ts';
import { type CommandSet, defineCommand, defineTool } from '../define.ts';
import { looking, outputOrNew, target } from './common.ts';

const format = z.enum(['png', 'jpeg', 'webp']);
const scale = z.enum(['css', 'device']);

/** The tokens that are left once the line which names the picture has its share. */
const leavingImageLine = (tokens: number): number => tokens - 60;

const screenshot = defineCommand({
  ...looking,
  name: 'screenshot',
  topic: 'Look',
  summary: 'Take a picture of the viewport, an element or the whole page',
  details: 'A picture over 2,000 px a side is saved whole, and a smaller copy is made for the model.',
  examples: ['screenshot', 'screenshot --annotate', 'screenshot --target e14', 'screenshot page.png --full'],
  args: z.object({
    output: outputOrNew,
    target: target.optional().describe('Only this element'),
    full: z.boolean().optional().describe('The whole page'),
    annotate: z.boolean().optional().describe('Draw each control’s ref on it, and list those controls'),
    snapshot: z.boolean().optional().describe('Also give the page’s snapshot'),
    format: format.optional().describe('Default: the file’s, or png'),
    scale: scale.default('css').describe('A pixel for each CSS pixel, or for each of the screen’s'),
  }),
  positionals: ['output'],
  paths: { output: 'write' },
  result: z.object({
    path: z.string(),
    width: z.number(),
    height: z.number(),
    scale: z.number(),
    origin: z.object({ x: z.number(), y: z.number() }),
  }),
  async run(call, args) {
    const { op } = call;
    if (args.target && args.full)
      throw new Refusal('invalid_arguments', 'Name a target or ask for the whole page, not both.');
    const tab = await call.tab();
    const type = args.format ?? formatOf(args.output);
    const element = args.target ? await locate(op, tab, args.target) : undefined;
    if (element) await bringIntoView(op, tab, element);
    const take = () =>
      capture(op, tab, {
        format: type,
        element,
        fullPage: args.full,
        deviceScale: args.scale === 'device',
      });
    const unloaded = await tab.frames.inMain(op, (world) => world.call(op, 'unloaded'));
    const labelled = args.annotate ? await withLabels(op, tab, Boolean(args.full || element), take) : undefined;
    const taken = labelled?.result ?? (await take());
    const legend = labelled ? legendView(tab, labelled.legend) : '';
    const tree = args.snapshot ? snapshotView(tab, await takeSnapshot(op, tab, call.budget), leavingImageLine) : legend;
    const { original, forModel } = taken;
    const file = args.output ?? (await call.newFile(`screenshot.${type}`));
    await writeOutput(file, original.data);
    const shown = forModel === original ? file : await call.newFile(`screenshot-small.${type}`);
    if (shown !== file) await writeOutput(shown, forModel.data);
    tab.report({
      type: 'image',
      path: shown,
      mimeType: `image/${type}`,
      width: forModel.width,
      height: forModel.height,
    });
    const whole = shown === file ? '' : `saved ${original.width}x${original.height}: ${file}`;
    const cut = taken.cut ? warning('the page is longer than a picture can be, so its end is missing') : '';
    const early = unloaded.length > 0 ? warning(`the page was still loading (${unloaded.join(', ')})`) : '';
    const value = {
      path: file,
      width: original.width,
      height: original.height,
      scale: original.scale,
      origin: taken.origin,
    };
    return {
      text: [whole, cut, early, blankFramesOf(taken), coordinatesOf(taken), tree],
      value,
      files: [...new Set([file, shown])],
    };
  },
});

function formatOf(file = ''): CaptureOptions['format'] {
  return format.safeParse(path.extname(file).slice(1).toLowerCase().replace('jpg', 'jpeg')).data ?? 'png';
}

function legendView(tab: Tab, legend: Legend): View {
  return view(legend, ({ nodes, labelled, controls }, out) => {
    const title = labelled < controls ? `labelled, the first ${labelled} of ${controls}:` : 'labelled:';
    return renderRevealed(nodes, leavingImageLine(out.budget), tab.refs.of, title).text;
  });
}

function blankFramesOf({ doubtfulFrames }: Capture): Part {
  if (doubtfulFrames === 0) return '';
  return warning(
    `${counted(doubtfulFrames, 'frame')} of another origin may be blank in a picture beyond the viewport: scroll there and take the viewport`,
  );
}

/** How to get from a point in the picture to one for the mouse, where they differ. */
function coordinatesOf({ forModel, origin }: Capture): string {
  const factor = Number(forModel.scale.toFixed(3));
  const [x, y] = [Math.round(origin.x), Math.round(origin.y)];
  if (factor === 1 && x === 0 && y === 0) return '';
  return `viewport point = image point${factor === 1 ? '' : ` × ${factor}`}${x || y ? ` + (${x},${y})` : ''}`;
}

const screenshotTool = defineTool({
  name: 'browser_take_screenshot',
  description: 'Take a picture. For acting, the snapshot is cheaper.',
  args: z.object({
    target: target.optional(),
    fullPage: z.boolean().optional(),
    annotate: z.boolean().optional().describe('Draw refs'),
    snapshot: z.boolean().optional(),
    type: format.optional(),
    scale: scale.optional(),
    filename: z.string().optional(),
  }),
  readOnly: true,
  invocation: ({ fullPage, type, filename, ...rest }) => ({
    command: 'screenshot',
    args: { ...rest, full: fullPage, format: type, output: filename },
  }),
});

export default { commands: [screenshot], tools: [screenshotTool] } satisfies CommandSet;
