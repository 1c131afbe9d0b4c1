import { followFile, readStored, writeStored } from '../platform/stored.ts';
import type { SafetyClass } from '../protocol/safety.ts';

const FORMAT = 1;

export interface Grant {
  class: SafetyClass;
  site: string;
}

/** What a person has approved, by site and class. */
export class Grants {
  readonly list: () => Grant[];

  constructor(private readonly file: string) {
    this.list = followFile(file, () => readStored<{ grants: Grant[] }>(file, FORMAT)?.grants ?? []);
  }

  has(wanted: Grant): boolean {
    return this.list().some((grant) => grant.class === wanted.class && grant.site === wanted.site);
  }

  add(grant: Grant): void {
    if (!this.has(grant)) writeStored(this.file, FORMAT, { grants: [...this.list(), grant] });
  }

  /** Withdraws the grants that fit all that is given, and returns them. */
  revoke({ class: safety, site }: Partial<Grant>): Grant[] {
    const fits = (grant: Grant) => grant.class === (safety ?? grant.class) && grant.site === (site ?? grant.site);
    const all = this.list();
    if (all.some(fits)) writeStored(this.file, FORMAT, { grants: all.filter((grant) => !fits(grant)) });
    return all.filter(fits);
  }
}
