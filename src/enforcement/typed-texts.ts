import { Mask } from '../policy/mask.ts';
import type { Seal, Sealer } from '../policy/seals.ts';
import { LIMITS } from '../protocol/limits.ts';

const MOST_TEXTS = 100;
const MOST_SEALS = 500;

/** The passwords that were typed in one session. The texts stay in memory, and only their seals are stored. */
export class TypedTexts {
  mask: Mask | undefined;
  /** Each text with its seals. */
  private readonly texts = new Map<string, Seal[]>();
  /** Those of an earlier daemon. */
  private inherited: Seal[] = [];
  private draft: Seal[] = [];

  constructor(
    private readonly sealer: () => Sealer,
    private readonly changed: () => void,
  ) {}

  get seals(): Seal[] {
    return [...this.inherited, ...[...this.texts.values()].flat(), ...this.draft].slice(-MOST_SEALS);
  }

  add(given: string): void {
    const text = given.slice(0, LIMITS.secretLength);
    if (this.texts.has(text)) return;
    const [oldest = ''] = this.texts.set(text, this.sealer().seal(text)).keys();
    if (this.texts.size > MOST_TEXTS) this.texts.delete(oldest);
    this.renew();
    this.changed();
  }

  /** Stores what a person has typed so far, in place of the last draft, in case the daemon dies before they finish. */
  setDraft(text: string): void {
    this.draft = this.sealer().seal(text);
    this.changed();
  }

  inherit(seals: Seal[]): void {
    this.inherited = [...this.inherited, ...seals].slice(-MOST_SEALS);
    this.renew();
  }

  /** Takes in all that another session masks. */
  adopt(other: TypedTexts): void {
    for (const text of other.texts.keys()) this.add(text);
    if (other.inherited.length === 0) return;
    this.inherit(other.inherited);
    this.changed();
  }

  private renew(): void {
    const { inherited } = this;
    this.mask = new Mask(this.texts.keys(), inherited.length > 0 ? this.sealer().finderOf(inherited) : undefined);
  }
}
