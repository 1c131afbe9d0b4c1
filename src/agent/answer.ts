import { Ajv, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { errorMessage } from '../platform/errors.ts';
import { Refusal } from '../protocol/refusal.ts';

const SHOWN_FAULTS = 5;

/** Takes the model's last words for an answer, or says why they are none. */
export type AnswerReader = (text: string) => { answer: unknown } | { fault: string };

export function answerReader(schema: unknown): AnswerReader {
  if (schema === undefined) return (text) => ({ answer: text });
  const fits = validatorOf(schema);
  return (text) => {
    let answer: unknown;
    try {
      answer = jsonIn(text);
    } catch {
      return { fault: 'The answer is not JSON.' };
    }
    if (fits(answer)) return { answer };
    const faults = (fits.errors ?? []).map(({ instancePath, message }) => `answer${instancePath} ${message}`);
    return { fault: `The answer does not fit the schema: ${faults.slice(0, SHOWN_FAULTS).join('; ')}.` };
  };
}

/** Models like to put their JSON in a code fence, whatever they are told. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(text.slice(text.indexOf('```'), text.lastIndexOf('```')).replace(/^```(json)?/i, ''));
  }
}

function validatorOf(schema: unknown): ValidateFunction {
  try {
    if (typeof schema !== 'object' || schema === null || Array.isArray(schema)) throw new Error('it must be an object');
    const { $schema, $async: _, ...rules } = schema as Record<string, unknown>;
    const Validator = /draft-0\d/.test(String($schema)) ? Ajv : Ajv2020;
    return new Validator({ allErrors: true, strict: false, validateFormats: false, logger: false }).compile(rules);
  } catch (error) {
    throw new Refusal('invalid_arguments', `The schema is no JSON Schema: ${errorMessage(error)}.`);
  }
}
