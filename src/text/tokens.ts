// A tokenizer's vocabulary takes megabytes, and is too slow to run on every snapshot. Here each character adds the
// expected number of tokens that begin at it, judged by its script and by the few characters before it.
// scripts/fit-tokens.mjs fits the costs.
import { BLOCK_COSTS, CONTEXT_COSTS } from './token-costs.ts';

export const SLOT_BITS = 14;
export const BLOCK_SHIFT = 7;
/** How the two tables are written: one character for each cost, which is `(code - zero) / steps` tokens. */
export const BLOCK_SCALE = { zero: 40, steps: 16 };
export const CONTEXT_SCALE = { zero: 66, steps: 32 };

const SLOT_SHIFT = 32 - SLOT_BITS;
const NEWLINE = 10;
const ZERO = 48;
const NINE = 57;
/** Costs can be negative, so that some repeated pattern might otherwise pass for free. */
const MOST_CHARACTERS_PER_TOKEN = 16;

const blockCosts = decode(BLOCK_COSTS, BLOCK_SCALE);
const contextCosts = decode(CONTEXT_COSTS, CONTEXT_SCALE);

/** Called with a character's Unicode block and the slots of the 1, 2 and 4 characters that end at it. */
type Cost = (block: number, one: number, two: number, four: number) => number;

/** About how many tokens `text` takes in o200k_base. Lines count independently, so their estimates can be summed. */
export function estimateTokens(text: string): number {
  return Math.max(Math.round(sumOverCharacters(text, fittedCost)), Math.ceil(text.length / MOST_CHARACTERS_PER_TOKEN));
}

export function sumOverCharacters(text: string, cost: Cost): number {
  let sum = 0;
  let digits = 0;
  let one = 0;
  let two = 0;
  let three = 0;
  for (let index = 0; index < text.length; index++) {
    let code = text.charCodeAt(index);
    // The tokenizer cuts numbers into threes, whatever their digits.
    if (code >= ZERO && code <= NINE) code = ZERO + (digits++ % 3);
    else digits = 0;
    const four = extend(three + 3, code);
    three = extend(two + 2, code);
    two = extend(one + 1, code);
    one = extend(0, code);
    sum += cost(code >> BLOCK_SHIFT, one >>> SLOT_SHIFT, two >>> SLOT_SHIFT, four >>> SLOT_SHIFT);
    if (code === NEWLINE) one = two = three = 0;
  }
  return sum;
}

function extend(hash: number, code: number): number {
  return Math.imul((hash << 16) ^ (hash >>> 16) ^ code, 0x9e3779b1);
}

function fittedCost(block: number, one: number, two: number, four: number): number {
  return (blockCosts[block] ?? 0) + (contextCosts[one] ?? 0) + (contextCosts[two] ?? 0) + (contextCosts[four] ?? 0);
}

function decode(table: string, { zero, steps }: typeof BLOCK_SCALE): Float32Array {
  const costs = new Float32Array(table.length);
  for (let index = 0; index < table.length; index++) costs[index] = (table.charCodeAt(index) - zero) / steps;
  return costs;
}
