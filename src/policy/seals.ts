// Recognises a typed text again without keeping it, so that its mask outlasts the daemon.
import type { Stored } from '../platform/formats.ts';
import { spellingsOf } from './mask.ts';

export type Seal = Stored<'typed'>['seals'][number];

/** A rolling sum finds the candidates in a text in one pass for each length, and a digest confirms them. Both are keyed. */
export class Sealer {
  private readonly base: number;

  constructor(private readonly digestOf: (text: string) => string) {
    this.base = Buffer.from(digestOf('base'), 'base64url').readInt32BE() | 1;
  }

  /** One for each way in which pages and addresses spell it. */
  seal(value: string): Seal[] {
    return [...new Set(spellingsOf(value))].map((spelling) => {
      let sum = 0;
      for (let at = 0; at < spelling.length; at++) sum = (Math.imul(sum, this.base) + spelling.charCodeAt(at)) | 0;
      return { length: spelling.length, sum, digest: this.digestOf(spelling) };
    });
  }

  /** Gives the function that lists the sealed spellings in a text. */
  finderOf(seals: Seal[]): (text: string) => string[] {
    const { base } = this;
    const sums = new Set(seals.map(({ sum }) => sum));
    const digests = new Set(seals.map(({ digest }) => digest));
    const windows = [...new Set(seals.map(({ length }) => length))].map((length) => {
      let weight = 1;
      for (let step = 0; step < length; step++) weight = Math.imul(weight, base);
      return { length, weight };
    });
    return (text) => {
      const found = new Set<string>();
      for (const { length, weight } of windows) {
        for (let end = 0, sum = 0; length <= text.length && end < text.length; end++) {
          const leaving = end >= length ? Math.imul(text.charCodeAt(end - length), weight) : 0;
          sum = (Math.imul(sum, base) + text.charCodeAt(end) - leaving) | 0;
          if (end + 1 >= length && sums.has(sum)) found.add(text.slice(end + 1 - length, end + 1));
        }
      }
      return [...found].filter((candidate) => digests.has(this.digestOf(candidate)));
    };
  }
}
