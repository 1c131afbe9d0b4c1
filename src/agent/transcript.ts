import fs from 'node:fs';
import path from 'node:path';
import { listIfPresent } from '../platform/files.ts';
import { FORMATS, type Stored } from '../platform/formats.ts';
import { writeAtomically } from '../platform/write.ts';
import type { Browser } from './browser.ts';
import type { Plan } from './plan.ts';
import type { Reply, ToolCall } from './requests.ts';
import { type Result, waitingIn } from './result.ts';
import type { AgentResult } from './types.ts';

const KEPT_TRANSCRIPTS = 100;
/** Only files with such a name are ever removed from the folder. */
const FILE_NAME = /^\d{4}-\d\d-\d\dT[\d.]+Z-[\w-]*\.jsonl$/;
const TEXTS_PER_REQUEST = 200;
const MASK = '***';
const MIN_MASKED_LENGTH = 3;
const WITHHELD = '(withheld, since it could not be masked)';

/** Whatever could hold a secret is in `text`. */
type Entry = Stored<'transcriptLine'>;

/** It is written when the task ends, since a word in the task is known to be a password only once it is typed. */
export class Transcript {
  private readonly startedAt = new Date().toISOString();
  private readonly entries: Entry[];
  /** What the daemon may not know to mask. */
  private readonly secrets: string[];

  constructor(
    { task, model, visionModels }: Plan,
    private readonly browser: Browser,
  ) {
    const { session } = browser;
    this.entries = [
      {
        type: 'task',
        format: FORMATS.transcriptLine.version,
        startedAt: this.startedAt,
        model: model.name,
        session,
        text: task,
      },
    ];
    this.secrets = [model, ...visionModels].flatMap(({ apiKey }) => apiKey ?? []);
  }

  addReply(step: number, { text }: Reply): void {
    if (text) this.entries.push({ type: 'reply', step, text });
  }

  addResult(step: number, result: Result): void {
    const { call, status, text } = result;
    // Whoever has a request's link can use its tab.
    const token = waitingIn(result)?.url?.split('token=')[1];
    if (token) this.secrets.push(token);
    // Text that never reached its field may have been meant for a password's.
    if (status !== 'done') this.secrets.push(...typedBy(call));
    this.entries.push(
      { type: 'call', step, tool: call.name, text: JSON.stringify(call.input) ?? '' },
      { type: 'result', step, status, text },
    );
  }

  /** Asks at once which of a call's texts went into a password field, since a daemon that restarts forgets it. */
  async learnPasswords(call: ToolCall): Promise<void> {
    const typed = typedBy(call);
    const masked = typed.length > 0 ? await this.browser.masked(typed) : [];
    this.secrets.push(...typed.filter((_, at) => (masked?.[at] ?? MASK) === MASK));
  }

  /** Returns the file's path. A task's outcome matters more than its record, so a full disk gives undefined. */
  async save(folder: string, { answer, ...outcome }: AgentResult): Promise<string | undefined> {
    const end: Entry = { type: 'end', ...outcome, text: typeof answer === 'string' ? answer : JSON.stringify(answer) };
    const entries = [...this.entries, end];
    const lines: string[] = [];
    while (entries.length > 0) {
      const part = entries.splice(0, TEXTS_PER_REQUEST);
      const texts = await this.browser.masked(part.map(({ text }) => text));
      lines.push(...part.map((entry, at) => JSON.stringify({ ...entry, text: this.masked(texts?.[at] ?? WITHHELD) })));
    }
    const name = `${this.startedAt.replaceAll(':', '')}-${outcome.session.replace(/[^\w-]/g, '_').slice(0, 40)}.jsonl`;
    try {
      for (const old of listIfPresent(folder)
        .filter((found) => FILE_NAME.test(found))
        .sort()
        .slice(0, 1 - KEPT_TRANSCRIPTS)) {
        fs.rmSync(path.join(folder, old), { force: true });
      }
      writeAtomically(path.join(folder, name), `${lines.join('\n')}\n`);
      return path.join(folder, name);
    } catch {
      return undefined;
    }
  }

  private masked(text: string): string {
    return this.secrets
      .filter(({ length }) => length >= MIN_MASKED_LENGTH)
      .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
      .sort((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  }
}

function typedBy({ name, input }: ToolCall): string[] {
  return name === 'browser_type' || name === 'browser_fill_form' ? typedIn(input) : [];
}

function typedIn(input: unknown): string[] {
  const { text, value, fields } = (input ?? {}) as Record<string, unknown>;
  const inFields = Array.isArray(fields) ? fields.flatMap(typedIn) : [];
  return [text, value, ...inFields].filter((typed) => typeof typed === 'string');
}
