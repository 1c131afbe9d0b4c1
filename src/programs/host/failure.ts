import type { Refusal, RefusalDetails } from '../../protocol/refusal.ts';
import { counted, plain, shortened } from '../../view/line.ts';
import type { CallNote, Failure } from '../messages.ts';
import type { Transcript } from '../transcript.ts';
import { block } from './text.ts';

const DETAIL_LINES = 5;
const LINE_LENGTH = 200;
const MESSAGE_LENGTH = 500;
const STOPPED = 'It was stopped for good: tabs and state are kept, globals are not.';
// biome-ignore lint/suspicious/noControlCharactersInRegex: Playwright colours its call logs.
const COLOUR = /\x1b\[\d+m/g;
/** The lines of a call log that only say that Playwright tried again. */
const RETRYING =
  /^(Call log:|retrying |attempting |waiting \d+ms|waiting for element to be|scrolling into|done scrolling)/;

/** A failure as a receipt tells it. */
export interface Account {
  refusal: RefusalDetails;
  lines: string[];
}

/** For a program that threw. */
export function accountOfFailure(failure: Failure, fatal: boolean, code: string, transcript: Transcript): Account {
  const { name, message, line } = failure;
  const known = failure.refusal ?? transcript.refusalBehind(message);
  const [first = '', ...rest] = (known?.message ?? message).replace(COLOUR, '').split('\n');
  const kind = known || ['', 'Error', 'TimeoutError'].includes(name) ? '' : `${plain(shortened(name, 40))}: `;
  const cause = `${at(code, line)}${kind}${plain(shortened(first, MESSAGE_LENGTH))}`;
  return {
    refusal: {
      code: known?.code ?? 'script_error',
      // Our own refusals name refs, and have escaped the page's text already.
      message: (known ? at(code, line) + known.message : cause) + (fatal ? ` ${STOPPED}` : ''),
      next: known?.next ?? nextAfter(failure, transcript),
      ...(known?.ask && { ask: { ...known.ask, repeatable: false } }),
    },
    lines: [...sourceLine(code, line), ...(known ? [] : details(rest)), ...stepsDone(transcript)],
  };
}

/** For one that was stopped: by its deadline, its caller or its limits. */
export function accountOfStop({ code: why, message, next }: Refusal, code: string, transcript: Transcript): Account {
  const { call, waiting } = transcript.position ?? {};
  const where = call ? ` ${waiting ? 'It was waiting for' : 'Its last call was'} ${noteText(call)}.` : '';
  const advice = waiting
    ? 'see what the page shows; raise --timeout, or do less at a time and keep the progress in state'
    : 'look for a loop or a promise that never ends, or raise --timeout';
  return {
    refusal: {
      code: why,
      message: `${message}${where} ${STOPPED}`,
      next: next ?? (why === 'timeout' ? advice : undefined),
    },
    lines: [...(waiting ? sourceLine(code, call?.line) : []), ...stepsDone(transcript)],
  };
}

/** A syntax error at the very end is found on the line after it. */
function lineWithin(code: string, line: number): number {
  return Math.max(1, Math.min(line, code.trimEnd().split('\n').length));
}

function at(code: string, line: number | undefined): string {
  return line === undefined ? '' : `line ${lineWithin(code, line)}: `;
}

function sourceLine(code: string, line: number | undefined): string[] {
  if (line === undefined) return [];
  const number = lineWithin(code, line);
  return [`> ${number} | ${plain(shortened(code.split('\n')[number - 1]?.trim() ?? '', LINE_LENGTH))}`];
}

/** Playwright's log of a call repeats itself for each attempt. */
function details(lines: string[]): string[] {
  const bare = lines.map((line) => line.replace(/^\s*(- |\d+ × )?/, '')).filter((line) => line && !RETRYING.test(line));
  const distinct = [...new Set(bare)];
  const kept =
    distinct.length > DETAIL_LINES ? [...distinct.slice(0, DETAIL_LINES - 1), ...distinct.slice(-1)] : distinct;
  return kept.map((line) => block(shortened(line, LINE_LENGTH)));
}

function noteText({ line, text }: CallNote): string {
  return `${plain(shortened(text, LINE_LENGTH))}${line === undefined ? '' : ` (line ${line})`}`;
}

function stepsDone({ stepCount, lastSteps, evaluations }: Transcript): string[] {
  const scripts = evaluations > 0 ? `, and ${counted(evaluations, 'evaluation')} in the page` : '';
  const which = stepCount > lastSteps.length ? `; the last ${lastSteps.length} actions` : '';
  const count = stepCount > 0 ? counted(stepCount, 'action') : 'no action';
  return [`done before it: ${count}${scripts}${which}`, ...lastSteps.map((step) => block(noteText(step)))];
}

function nextAfter({ name, message, code }: Failure, { stepCount, evaluations, position }: Transcript): string {
  if (name === 'SyntaxError' && !position) {
    return 'a program is JavaScript: a function body, or async (page) => { … }, without import or export statements';
  }
  if (code === 'ERR_ACCESS_DENIED') {
    return 'a program starts no process, and uses fs in the session’s folder only; Playwright’s own paths reach further';
  }
  if (/^(document|window|location|localStorage) is not defined/.test(message)) {
    return 'a program runs outside the page: use page.evaluate(() => …)';
  }
  if (message.startsWith('expect is not defined'))
    return 'there is no expect: use locator.waitFor(), or return the value';
  const onward = stepCount + evaluations > 0 ? 'run only what is left, since those steps are done' : 'run it again';
  return name === 'TimeoutError' ? `find the element with snapshot or find, then ${onward}` : `mend it, and ${onward}`;
}
