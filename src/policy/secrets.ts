import { quoted } from '../parsers/argument-values.ts';
import type { Stored } from '../platform/formats.ts';
import { followFile, readStored, writeStored } from '../platform/stored.ts';
import { LIMITS } from '../protocol/limits.ts';
import { Refusal } from '../protocol/refusal.ts';
import { nearest } from '../text/nearest.ts';
import { Mask, MIN_MASKED_LENGTH } from './mask.ts';
import { parseSeed } from './one-time-code.ts';
import { shellWord } from './shell-word.ts';

const NAMES_OFFERED = 10;

/** One value. A name can have several, for different origins. */
export type Secret = Stored<'secrets'>['secrets'][number];

/** Values that agents may have typed, and never see. */
export class Secrets {
  private readonly current: () => { secrets: Secret[]; mask: Mask };

  constructor(private readonly file: string) {
    this.current = followFile(file, () => {
      const secrets = readStored(file, 'secrets')?.secrets ?? [];
      return { secrets, mask: new Mask(secrets.flatMap(maskedValuesOf)) };
    });
  }

  get mask(): Mask {
    return this.current().mask;
  }

  list(): Omit<Secret, 'value'>[] {
    return this.current().secrets.map(({ name, origins, kind }) => ({ name, origins, kind }));
  }

  /** The values that may be typed into a frame of `origin`, and so may be in its pages. */
  valuesOn(origin: string): string[] {
    return this.current().secrets.flatMap(({ origins, kind, value }) =>
      kind === 'text' && origins.includes(origin) ? value : [],
    );
  }

  /** The secret of this name, if it may be typed into a frame of `origin`. */
  forOrigin(name: string, origin: string): Secret {
    const named = this.named(name);
    const secret = named.find(({ origins }) => origins.includes(origin));
    if (secret) return secret;
    if (named.length > 0) {
      const message = `Secret ${quoted(name)} is for ${originsOf(named).join(' and ')}, and this field is on ${origin}.`;
      throw new Refusal('denied', `${message} Nothing was typed.`);
    }
    const usable = this.list().flatMap((known) => (known.origins.includes(origin) ? known.name : []));
    const next = usable.length
      ? `use one of this site’s: ${usable.slice(0, NAMES_OFFERED).join(', ')}`
      : `ask the person to run: tabyard secret set NAME --origin ${shellWord(origin)}`;
    throw new Refusal('not_found', `There is no secret ${quoted(name)}.`, next);
  }

  /** Where a text copied on `origin` may be pasted, if it holds a secret or is a part of one of that origin's. */
  originsFor(text: string, origin: string): string[] | undefined {
    const held = this.current().secrets.filter(
      ({ origins, value }) =>
        new Mask([value]).text(text) !== text || (origins.includes(origin) && text !== '' && value.includes(text)),
    );
    if (held.length === 0) return undefined;
    const shared = originsOf(held).filter((other) => held.every(({ origins }) => origins.includes(other)));
    return [...new Set([origin, ...shared])];
  }

  /** Replaces only what the name held for these origins. Returns the other origins for which it has a value. */
  set(secret: Secret): string[] {
    const { length } = secret.value;
    if (length > LIMITS.secretLength)
      throw new Refusal('too_large', `A secret may have ${LIMITS.secretLength} characters.`);
    if (length < MIN_MASKED_LENGTH) {
      throw new Refusal('invalid_arguments', `A secret needs ${MIN_MASKED_LENGTH} characters or more, to be masked.`);
    }
    if (secret.kind === 'totp') parseSeed(secret.value);
    const others = this.without(secret.name, secret.origins);
    if (others.length >= LIMITS.secrets)
      throw new Refusal('too_large', `A profile may have ${LIMITS.secrets} secrets.`);
    writeStored(this.file, 'secrets', { secrets: [...others, secret] });
    return originsOf(others.filter(({ name }) => name === secret.name));
  }

  /** Without `origins`, the name must have one value, so that another site's is not lost with it. */
  remove(name: string, origins?: string[]): void {
    const names = this.list().map((secret) => secret.name);
    if (!names.includes(name)) {
      const meant = nearest(name, names);
      throw new Refusal(
        'not_found',
        `There is no secret ${quoted(name)}.${meant ? ` Did you mean ${meant}?` : ''}`,
        'secret list',
      );
    }
    const named = this.named(name);
    const held = originsOf(named);
    const next = `secret remove ${name} --origin ${held.join(' | ')}`;
    if (!origins && named.length > 1)
      throw new Refusal('ambiguous', `Secret ${quoted(name)} has ${named.length} values. Nothing was removed.`, next);
    const absent = origins?.find((origin) => !held.includes(origin));
    if (absent) throw new Refusal('not_found', `Secret ${quoted(name)} has no value for ${absent}.`, next);
    writeStored(this.file, 'secrets', { secrets: this.without(name, origins ?? held) });
  }

  private named(name: string): Secret[] {
    return this.current().secrets.filter((secret) => secret.name === name);
  }

  private without(name: string, dropped: string[]): Secret[] {
    return this.current().secrets.flatMap((secret) => {
      const origins = secret.origins.filter((origin) => secret.name !== name || !dropped.includes(origin));
      return origins.length > 0 ? { ...secret, origins } : [];
    });
  }
}

function originsOf(secrets: Secret[]): string[] {
  return secrets.flatMap(({ origins }) => origins);
}

function maskedValuesOf({ kind, value }: Secret): string[] {
  return kind === 'totp' ? [value, parseSeed(value).secret.base32] : [value];
}
