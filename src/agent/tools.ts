// Which of the catalogue's tools the model is offered.
import catalogue from 'tabyard:catalogue';
import { type JSONSchema7, jsonSchema, type ToolSet } from 'ai';
import type { JsonSchema, ToolEntry } from '../protocol/catalogue.ts';
import type { Plan } from './plan.ts';

export const NOTE = 'note';
export const SCREENSHOT = 'browser_take_screenshot';
export const EVALUATE = 'browser_evaluate';
export const EXTRACT = 'browser_extract';
export const HANDOFF = 'browser_handoff';
const PROGRAM = 'browser_run_code_unsafe';

export type OfferedTool = Pick<ToolEntry, 'name' | 'description' | 'inputSchema' | 'readOnly'>;

/**
 * Named one by one, so that no new tool is approved unseen. `browser_batch` is not among them: its lines can be any
 * command, and several calls in one reply do the same work.
 */
const ROUTINE = [
  ...['browser_navigate', 'browser_navigate_back', 'browser_tabs', 'browser_wait_for', 'browser_scroll'],
  ...['browser_snapshot', 'browser_find', 'browser_read', EXTRACT],
  ...['browser_click', 'browser_hover', 'browser_drag', 'browser_press_key'],
  ...['browser_type', 'browser_fill_form', 'browser_select_option', 'browser_file_upload'],
  ...['browser_handle_dialog', 'browser_permission', HANDOFF],
];

/** The mouse is of no use without a picture to take coordinates from. */
const VISUAL = [SCREENSHOT, 'browser_mouse_click_xy', 'browser_mouse_move_xy', 'browser_mouse_drag_xy'];

const NOTE_TOOL: OfferedTool = {
  name: NOTE,
  description: 'Keep facts for the rest of the task. Notes stay in view when pages do not.',
  inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  readOnly: true,
};

export function toolsFor({ visionMode, allowed }: Plan): OfferedTool[] {
  const names = [
    ...ROUTINE,
    ...(visionMode === 'none' ? [] : VISUAL),
    EVALUATE,
    ...(allowed.includes('program') ? [PROGRAM] : []),
  ];
  const fitted = (tool: ToolEntry): OfferedTool => {
    if (tool.name === SCREENSHOT)
      return { ...tool, inputSchema: screenshotSchema(tool, visionMode === 'descriptions') };
    if (tool.name !== EVALUATE || allowed.includes('evaluate')) return tool;
    return { ...tool, description: `${tool.description} A last resort: the person must approve each call.` };
  };
  return [...catalogue.tools.filter(({ name }) => names.includes(name)).map(fitted), NOTE_TOOL];
}

/** The format and the area are not the model's to choose. */
function screenshotSchema({ inputSchema }: ToolEntry, isDescribed: boolean): JsonSchema {
  const { annotate } = inputSchema.properties ?? {};
  const question: JsonSchema = { type: 'string', description: 'What you need to know from it' };
  return { type: 'object', properties: { ...(annotate && { annotate }), ...(isDescribed && { question }) } };
}

/** They have no `execute`, so the SDK hands each call back. The daemon checks the arguments. */
export function declared(tools: OfferedTool[], strict: false | undefined): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [
      name,
      { description, strict, inputSchema: jsonSchema(inputSchema as JSONSchema7) },
    ]),
  );
}
