import { constants, Script } from 'node:vm';
import { NOTE_CALL, notingStartedCalls } from './started-calls.ts';

/** What a program gets beside the globals `state` and `console`. */
export interface Scope {
  page: unknown;
  context: unknown;
  tabyard: unknown;
  args: unknown;
  require: unknown;
}

/** A way to fit a program's text into a function. It adds one line before the text. */
type Frame = (code: string) => string;

const asExpression: Frame = (code) => `async () => (\n${code.replace(/[\s;]+$/, '')}\n)`;
const asBody: Frame = (code) => `async () => {\n${code}\n}`;
const TAKES_SCOPE = /^(async\s*)?(function\s*[\w$]*\s*)?\(\s*\{/;

let programCount = 0;

const fileName = (): string => `program-${programCount}.js`;

/** A program is an expression, which may be a function of the page, or else the body of a function. */
export function compile(code: string): (scope: Scope) => Promise<unknown> {
  programCount++;
  const expression = parses(code, asExpression);
  const enter = (expression ?? scriptOf(notingStartedCalls(code), asBody)).runInThisContext();
  return async (scope) => {
    const started: unknown[] = [];
    // A failure is taken up once the program's own lines have run.
    const note = (result: unknown): void => {
      started.push(result);
      Promise.resolve(result).catch(() => {});
    };
    const value = await enter(scope, note)();
    await Promise.all(started);
    if (!expression || typeof value !== 'function') return value;
    return value(TAKES_SCOPE.test(String(value)) ? { ...scope, state: Reflect.get(globalThis, 'state') } : scope.page);
  };
}

/** The innermost line of the latest program that a stack names. */
export function lineIn(stack: string | undefined): number | undefined {
  const line = stack?.split(`${fileName()}:`)[1];
  return line === undefined ? undefined : Number.parseInt(line, 10);
}

function parses(code: string, frame: Frame): Script | undefined {
  try {
    return scriptOf(code, frame);
  } catch {
    return undefined;
  }
}

function scriptOf(code: string, frame: Frame): Script {
  return new Script(`({ page, context, tabyard, args, require }, ${NOTE_CALL}) => ${frame(code)}`, {
    filename: fileName(),
    lineOffset: -1,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });
}
