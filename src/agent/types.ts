import type { ConnectOptions } from '../client/index.ts';

/** What the agent may do only if its caller says so. */
export const ALLOWANCES = ['evaluate', 'program'] as const;
export type Allowance = (typeof ALLOWANCES)[number];

export interface AgentOptions extends Omit<ConnectOptions, 'session' | 'bindSession'> {
  /** `PROVIDER/NAME`. Default: `TABYARD_MODEL`. */
  model?: string;
  /** Where the model's API is. Default: `TABYARD_BASE_URL`, or else the provider's own. */
  baseUrl?: string;
  /** Whether the model takes images. Default: `TABYARD_VISION`, or else what its name implies. */
  vision?: boolean;
  /** Describes screenshots to a model that takes none: `PROVIDER/NAME` or `auto`. Default: `TABYARD_VISION_MODEL`. */
  visionModel?: string;
  /** Default: `TABYARD_VISION_BASE_URL`, or else `baseUrl` if both models have one provider. */
  visionBaseUrl?: string;
  /** Milliseconds that a description may take, before the tree is given in its place. */
  visionTimeout?: number;
  /** A JSON Schema that the answer must fit. */
  schema?: Record<string, unknown>;
  /** Default: `TABYARD_AGENT_ALLOW`, a list with commas. */
  allow?: Allowance[];
  /** A session to work in and to leave open. Default: a new one, which ends with the task. */
  session?: string;
  /** The most replies of the model. */
  maxSteps?: number;
  /** The most tokens, read and written, of all models together. */
  maxTokens?: number;
  /** Milliseconds that the whole task may take. */
  timeout?: number;
  /** Tokens that each tool's reply may take. */
  budget?: number;
  signal?: AbortSignal;
  /** Puts a question to the person. Without it, whatever needs their yes is refused. */
  ask?: (question: string, signal: AbortSignal) => Promise<boolean>;
  onEvent?: (event: AgentEvent) => void;
}

export interface AgentEvent {
  /** `call`: a tool has answered. `retry`: a provider has not. `handoff`: the text is for the person to act on. */
  type: 'call' | 'retry' | 'handoff';
  text: string;
  step: number;
  usage: Usage;
}

export interface Usage {
  inputTokens: number;
  /** The part of `inputTokens` that the provider read from its cache. */
  cachedInputTokens: number;
  outputTokens: number;
  totalTokens: number;
}

export type StopReason =
  | 'answered'
  | 'gave_up'
  | 'step_limit'
  | 'time_limit'
  | 'token_limit'
  | 'repeated_error'
  | 'no_progress'
  | 'browser_lost'
  | 'model_error'
  | 'cancelled';

export interface AgentResult {
  done: boolean;
  /** The model's text, or its JSON value where there is a schema. If not done, a report of how far it came. */
  answer: unknown;
  stopReason: StopReason;
  steps: number;
  usage: Usage;
  session: string;
  /** The transcript's path, unless it could not be written. */
  transcript?: string;
}
