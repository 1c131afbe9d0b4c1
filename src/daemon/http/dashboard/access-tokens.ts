import { createHmac } from 'node:crypto';
import { isSameToken } from '../guard.ts';

/** What a token opens: all of the profile, or one tab until a time. */
export type Access = { scope: 'profile' } | { scope: 'tab'; targetId: string; expires: number };

/** Signs and checks tokens. Only the key is stored, so a link outlives the daemon that made it. */
export class AccessTokens {
  constructor(private readonly key: string) {}

  get forProfile(): string {
    return this.signature('profile');
  }

  forTab(targetId: string, expires: number): string {
    const claim = `${targetId}.${expires.toString(36)}`;
    return `${claim}.${this.signature(`tab ${claim}`)}`;
  }

  read(token: string): Access | undefined {
    if (isSameToken(token, this.forProfile)) return { scope: 'profile' };
    const [targetId = '', time = ''] = token.split('.');
    const expires = Number.parseInt(time, 36);
    const holds = expires > Date.now() && isSameToken(token, this.forTab(targetId, expires));
    return holds ? { scope: 'tab', targetId, expires } : undefined;
  }

  /** In hex, since a chat takes a final "-" or "_" for no part of a link. */
  private signature(claim: string): string {
    return createHmac('sha256', this.key).update(claim).digest('hex').slice(0, 32);
  }
}
