import { followFile, readStored, writeStored } from '../platform/stored.ts';
import { quoted } from '../protocol/argument-values.ts';
import { LIMITS } from '../protocol/limits.ts';
import { nearest } from '../protocol/nearest.ts';
import { Refusal } from '../protocol/refusal.ts';
import { Mask, MIN_MASKED_LENGTH } from './mask.ts';
import { parseSeed } from './one-time-code.ts';

const FORMAT = 1;
const NAMES_OFFERED = 10;

export interface Secret {
  name: string;
  origins: string[];
  /** For `totp`, the value is the seed of one-time codes. */
  kind: 'text' | 'totp';
  value: string;
}

/** Values that agents may have typed, and never see. */
export class Secrets {
  private readonly current: () => { secrets: Secret[]; mask: Mask };

  constructor(private readonly file: string) {
    this.current = followFile(file, () => {
      const secrets = readStored<{ secrets: Secret[] }>(file, FORMAT)?.secrets ?? [];
      return { secrets, mask: new Mask(secrets.flatMap(maskedValuesOf)) };
    });
  }

  get mask(): Mask {
    return this.current().mask;
  }

  list(): Omit<Secret, 'value'>[] {
    return this.current().secrets.map(({ name, origins, kind }) => ({ name, origins, kind }));
  }

  /** The secret of this name, if it may be typed into a frame of `origin`. */
  forOrigin(name: string, origin: string): Secret {
    const secret = this.current().secrets.find((known) => known.name === name);
    if (secret?.origins.includes(origin)) return secret;
    if (secret) {
      const message = `Secret ${quoted(name)} is for ${secret.origins.join(' and ')}, and this field is on ${origin}.`;
      throw new Refusal('denied', `${message} Nothing was typed.`);
    }
    const usable = this.list().flatMap((known) => (known.origins.includes(origin) ? known.name : []));
    const next = usable.length
      ? `use one of this site’s: ${usable.slice(0, NAMES_OFFERED).join(', ')}`
      : `ask the person to run: tabyard secret set NAME --origin ${origin}`;
    throw new Refusal('not_found', `There is no secret ${quoted(name)}.`, next);
  }

  set(secret: Secret): void {
    const { length } = secret.value;
    if (length > LIMITS.secretLength)
      throw new Refusal('too_large', `A secret may have ${LIMITS.secretLength} characters.`);
    if (length < MIN_MASKED_LENGTH) {
      throw new Refusal('invalid_arguments', `A secret needs ${MIN_MASKED_LENGTH} characters or more, to be masked.`);
    }
    if (secret.kind === 'totp') parseSeed(secret.value);
    const others = this.without(secret.name);
    if (others.length >= LIMITS.secrets)
      throw new Refusal('too_large', `A profile may have ${LIMITS.secrets} secrets.`);
    writeStored(this.file, FORMAT, { secrets: [...others, secret] });
  }

  remove(name: string): void {
    const names = this.list().map((secret) => secret.name);
    if (!names.includes(name)) {
      const meant = nearest(name, names);
      throw new Refusal(
        'not_found',
        `There is no secret ${quoted(name)}.${meant ? ` Did you mean ${meant}?` : ''}`,
        'secret list',
      );
    }
    writeStored(this.file, FORMAT, { secrets: this.without(name) });
  }

  private without(name: string): Secret[] {
    return this.current().secrets.filter((secret) => secret.name !== name);
  }
}

function maskedValuesOf({ kind, value }: Secret): string[] {
  return kind === 'totp' ? [value, parseSeed(value).secret.base32] : [value];
}
