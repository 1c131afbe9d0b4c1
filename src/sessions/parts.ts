// The parts of a session: whatever any feature keeps for each one.
import path from 'node:path';
import type { FormatName, Stored } from '../platform/formats.ts';
import { readStored, writeStored } from '../platform/stored.ts';

/** How a part is written down, so that it outlasts the daemon. */
interface Storage<Value, Name extends FormatName> {
  format: Name;
  save(value: Value): Stored<Name>;
  load(value: Value, stored: Stored<Name>): void;
}

/** One kind of part. No field is optional, so a new part has to say what becomes of it at each turn. */
export interface PartOf<Owner, Tab, Value, Name extends FormatName = FormatName> {
  /** Called at its first use. A stored part calls `changed` whenever it has changed. */
  create(session: Owner, changed: () => void): Value;
  /** A fork begins with a new one, into which this may copy. */
  fork: 'fresh' | ((heir: Value, source: Value) => void);
  rename: 'keep' | ((value: Value) => void);
  /** One of the session's tabs is given back, and may then be claimed by another. */
  release: 'keep' | ((value: Value, tab: Tab) => void);
  /** Under the next daemon it is made anew, and then loaded if it is stored. */
  restart: 'fresh' | Storage<Value, Name>;
  /** `keep` holds it for an agent that comes back under the name. A function winds it up before it is dropped. */
  end: 'keep' | 'drop' | ((value: Value) => void);
}

/** A part that is never copied or stored, and goes with its session or its daemon. */
export function transientPart<Value>(create: () => Value): PartOf<unknown, unknown, Value, never> {
  return { create, fork: 'fresh', rename: 'keep', release: 'keep', restart: 'fresh', end: 'drop' };
}

/** The parts that one session has used. */
export class Parts<Owner extends { workFolder: string }, Tab> {
  private readonly values = new Map<PartOf<Owner, Tab, unknown>, unknown>();

  constructor(private readonly session: Owner) {}

  get<Value, Name extends FormatName>(kind: PartOf<Owner, Tab, Value, Name>): Value {
    const part = kind as unknown as PartOf<Owner, Tab, unknown>;
    if (!this.values.has(part)) {
      const value = part.create(this.session, () => this.save(part, value));
      const { restart } = part;
      const stored = restart !== 'fresh' && readStored(this.fileOf(restart.format), restart.format);
      if (restart !== 'fresh' && stored) restart.load(value, stored);
      this.values.set(part, value);
    }
    return this.values.get(part) as Value;
  }

  forkFrom(source: Parts<Owner, Tab>): void {
    for (const [part, value] of source.values) {
      if (part.fork === 'fresh') continue;
      part.fork(this.get(part), value);
      this.save(part, this.get(part));
    }
  }

  renamed(): void {
    for (const [{ rename }, value] of this.values) if (rename !== 'keep') rename(value);
  }

  released(tab: Tab): void {
    for (const [{ release }, value] of this.values) if (release !== 'keep') release(value, tab);
  }

  /** What is stored goes with the session's work folder. */
  end(): void {
    for (const [part, value] of this.values) {
      if (typeof part.end === 'function') part.end(value);
      if (part.end !== 'keep') this.values.delete(part);
    }
  }

  private save({ restart }: PartOf<Owner, Tab, unknown>, value: unknown): void {
    if (restart !== 'fresh') writeStored(this.fileOf(restart.format), restart.format, restart.save(value));
  }

  private fileOf(format: FormatName): string {
    return path.join(this.session.workFolder, `${format}.json`);
  }
}
