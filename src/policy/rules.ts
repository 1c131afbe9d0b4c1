import {
  type Destination,
  destinationOf,
  matchesOrigin,
  type OriginPattern,
  parseOriginPattern,
} from '../parsers/origin-pattern.ts';
import { OPTIONAL_SCHEMES, type Settings } from '../platform/settings-schema.ts';
import type { SafetyClass } from '../protocol/safety.ts';

export type Verdict = 'allow' | 'ask' | 'deny';

const PERSONAL_CLASSES: SafetyClass[] = ['claim', 'storage'];

/** What one profile's settings allow. The mode decides only what no other setting does. */
export class Rules {
  readonly mode: Settings['policy.mode'];
  readonly allowed: OriginPattern[];
  readonly blocked: OriginPattern[];

  constructor(readonly settings: Settings) {
    this.mode = settings['policy.mode'];
    this.allowed = patternsOf(settings['policy.allowedOrigins']);
    this.blocked = patternsOf(settings['policy.blockedOrigins']);
  }

  /** Whether an origin is closed unless it is listed. */
  get needsListing(): boolean {
    return this.mode === 'bounded' || this.allowed.length > 0;
  }

  verdictOn(safety: SafetyClass): Verdict {
    const chosen = this.settings[`policy.${safety}`];
    if (chosen) return chosen;
    if (this.mode === 'bounded') return 'deny';
    const isGuarded = this.mode === 'standard' && this.settings['policy.personal'] && PERSONAL_CLASSES.includes(safety);
    return isGuarded ? 'ask' : 'allow';
  }

  /** Why a server may not be reached, as the rest of a sentence about it. */
  objectionTo(destination: Destination): string | undefined {
    const isListed = (patterns: OriginPattern[]) => patterns.some((pattern) => matchesOrigin(pattern, destination));
    if (isListed(this.blocked)) return 'is in policy.blockedOrigins';
    return this.needsListing && !isListed(this.allowed) ? 'is not in policy.allowedOrigins' : undefined;
  }

  /** Whether a cookie's domain is that of an open site. Cookies go by the host alone, whatever the scheme and port. */
  opensCookiesOf(domain: string): boolean {
    const destination = destinationOf(`https://${domain.replace(/^\./, '')}`);
    if (!destination) return false;
    const names = (pattern: OriginPattern): boolean =>
      matchesOrigin({ ...pattern, scheme: undefined, port: undefined }, destination);
    if (this.blocked.some((pattern) => (pattern.host ? names(pattern) : matchesOrigin(pattern, destination))))
      return false;
    // A domain with a leading dot also sends its cookies to its subdomains.
    const receives = ({ host }: OriginPattern): boolean => domain.startsWith('.') && host?.endsWith(domain) === true;
    return !this.needsListing || this.allowed.some((pattern) => names(pattern) || receives(pattern));
  }

  opensScheme(scheme: string): boolean {
    const open: readonly string[] =
      this.mode === 'unrestricted' ? OPTIONAL_SCHEMES : this.settings['policy.allowedSchemes'];
    return open.includes(scheme);
  }
}

function patternsOf(texts: string[]): OriginPattern[] {
  return texts.flatMap((text) => parseOriginPattern(text) ?? []);
}
