// Checks a task's options against the environment, before anything is started or paid for.

import { quoted } from '../parsers/argument-values.ts';
import type { Environment } from '../platform/paths.ts';
import { Refusal } from '../protocol/refusal.ts';
import { DEFAULT_BUDGET_TOKENS, MAX_TIMEOUT_MS } from '../protocol/request.ts';
import { type AnswerReader, answerReader } from './answer.ts';
import { cheapestVisionModels, type Model, modelNamed, providerOf } from './providers.ts';
import { type AgentOptions, ALLOWANCES, type Allowance } from './types.ts';

const MAX_TASK_CHARACTERS = 100_000;

/** How the model gets to see a screenshot. */
export type VisionMode = 'images' | 'descriptions' | 'none';

export interface Plan {
  task: string;
  schema: AgentOptions['schema'];
  readAnswer: AnswerReader;
  model: Model;
  visionMode: VisionMode;
  /** The models that describe screenshots, in the order in which they are tried. */
  visionModels: Model[];
  allowed: Allowance[];
  limits: Record<'maxSteps' | 'maxTokens' | 'timeout' | 'visionTimeout' | 'budget', number>;
}

export function planOf(task: string, options: AgentOptions): Plan {
  if (typeof task !== 'string' || !task.trim()) throw invalid('The task is empty.');
  if (task.length > MAX_TASK_CHARACTERS) {
    throw new Refusal('too_large', `A task may have ${MAX_TASK_CHARACTERS} characters.`);
  }
  const env = options.env ?? process.env;
  const name = options.model ?? env.TABYARD_MODEL;
  if (!name) throw invalid('No model is named.', 'pass --model PROVIDER/NAME, or set TABYARD_MODEL');
  // The environment's settings describe the environment's model, and another's key must not go to its address.
  const own = !env.TABYARD_MODEL || env.TABYARD_MODEL === name ? env : {};
  const baseUrl = options.baseUrl ?? (own.TABYARD_BASE_URL || undefined);
  const model = modelNamed(name, baseUrl, env);
  const takesImages = options.vision ?? visionIn(own) ?? model.takesImages;
  const visionModels = takesImages ? [] : visionModelsFor(name, { ...options, baseUrl }, env);
  const blind = visionModels.length > 0 ? 'descriptions' : 'none';
  return {
    task,
    schema: options.schema,
    readAnswer: answerReader(options.schema),
    model,
    visionMode: takesImages ? 'images' : blind,
    visionModels,
    allowed: (options.allow ?? env.TABYARD_AGENT_ALLOW?.match(/[^\s,]+/g) ?? []).map(allowance),
    limits: {
      maxSteps: count('The step limit', options.maxSteps ?? 100),
      maxTokens: count('The token limit', options.maxTokens ?? 2_000_000),
      timeout: count('The time-out', options.timeout ?? 1_800_000, MAX_TIMEOUT_MS),
      visionTimeout: count('The vision time-out', options.visionTimeout ?? 30_000, MAX_TIMEOUT_MS),
      budget: count('The agent’s budget', options.budget ?? DEFAULT_BUDGET_TOKENS),
    },
  };
}

function visionModelsFor(mainName: string, options: AgentOptions, env: Environment): Model[] {
  const name = options.visionModel ?? env.TABYARD_VISION_MODEL;
  if (!name) return [];
  if (name === 'auto') return cheapestVisionModels(env);
  const shared = providerOf(name) === providerOf(mainName) ? options.baseUrl : undefined;
  return [modelNamed(name, options.visionBaseUrl ?? (env.TABYARD_VISION_BASE_URL || shared), env)];
}

function visionIn({ TABYARD_VISION: value }: Environment): boolean | undefined {
  if (!value) return undefined;
  if (/^(1|true|yes|on)$/i.test(value)) return true;
  if (/^(0|false|no|off)$/i.test(value)) return false;
  throw invalid(`TABYARD_VISION is ${quoted(value)}, and must be 1 or 0.`);
}

function allowance(word: string): Allowance {
  const known = ALLOWANCES.find((candidate) => candidate === word);
  if (!known) throw invalid(`${quoted(word)} cannot be allowed.`, `allow ${ALLOWANCES.join(' or ')}`);
  return known;
}

function count(what: string, value: number, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value > 0 && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? 'above 0' : `from 1 to ${most}`;
  throw invalid(`${what} is ${value}, and must be a whole number ${range}.`);
}

function invalid(message: string, next?: string): Refusal {
  return new Refusal('invalid_arguments', message, next);
}
