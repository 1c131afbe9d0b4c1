import fs from 'node:fs';
import path from 'node:path';
import type { OriginRules } from '../../../driver/browser.ts';
import type { OriginPattern } from '../../../parsers/origin-pattern.ts';
import { writeAtomically } from '../../../platform/write.ts';
import type { Operation } from '../../../protocol/operation.ts';
import { CdpError, type CdpSession } from '../cdp/session.ts';

const MANIFEST = {
  manifest_version: 3,
  name: 'tabyard policy',
  description: "Holds WebSockets to the origins of tabyard's policy.",
  version: '1',
  permissions: ['declarativeNetRequest'],
  declarative_net_request: { rule_resources: [{ id: 'origins', enabled: true, path: 'rules.json' }] },
};

/** DevTools cannot pause a WebSocket. An extension can block one, and needs no code for that: only a list of rules. */
export class SocketFilter {
  private loaded: string | undefined;

  constructor(
    private readonly root: CdpSession,
    private readonly folder: string,
  ) {}

  /** False if the browser takes no extensions. */
  async load(op: Operation, rules: OriginRules): Promise<boolean> {
    const list = socketRulesOf(rules);
    const isTaken = list === this.loaded || (await this.install(op, list));
    this.loaded = list;
    return isTaken;
  }

  private async install(op: Operation, list: string): Promise<boolean> {
    // The folder tells of a filter that an earlier daemon may have left in the browser.
    if (list === '[]' && !fs.existsSync(this.folder)) return true;
    writeAtomically(path.join(this.folder, 'manifest.json'), JSON.stringify(MANIFEST));
    writeAtomically(path.join(this.folder, 'rules.json'), list);
    try {
      const { id } = await this.root.send(op, 'Extensions.loadUnpacked', {
        path: this.folder,
        enableInIncognito: true,
      });
      if (list !== '[]') return true;
      await this.root.send(op, 'Extensions.uninstall', { id });
      fs.rmSync(this.folder, { recursive: true, force: true });
      return true;
    } catch (error) {
      if (error instanceof CdpError) return false;
      throw error;
    }
  }
}

/** The extension's rules, as JSON. */
export function socketRulesOf(rules: OriginRules): string {
  const ranks = [
    { type: 'block', conditions: rules.needsListing ? [{}] : [] },
    { type: 'allow', conditions: rules.allowed.flatMap(conditionsOf) },
    { type: 'block', conditions: rules.blocked.flatMap(conditionsOf) },
  ];
  const resourceTypes = ['websocket', 'webtransport'];
  const list = ranks.flatMap(({ type, conditions }, rank) =>
    conditions.map((condition) => ({
      priority: rank + 1,
      action: { type },
      condition: { ...condition, resourceTypes },
    })),
  );
  return JSON.stringify(list.map((rule, index) => ({ id: index + 1, ...rule })));
}

/** An address leaves out its scheme's usual port, so a port without a scheme takes a rule for each scheme. */
function conditionsOf(pattern: OriginPattern) {
  const schemes = pattern.scheme === undefined && pattern.port !== undefined ? ['http', 'https'] : [pattern.scheme];
  return schemes.map((scheme) => conditionOf({ ...pattern, scheme }));
}

/** The host is named apart where it can be, since the browser drops a rule whose expression is large. */
function conditionOf({ scheme, host, subdomains, port }: OriginPattern) {
  const schemes = scheme === undefined ? '\\w+' : { http: 'ws', https: '(?:wss|https)' }[scheme];
  const isUnwritten = port === (scheme === 'https' ? 443 : 80);
  const ports = port === undefined ? '(?::\\d+)?' : `(?::${port})${isUnwritten ? '?' : ''}`;
  const regexFilter = `^${schemes}://(?:[^/]*@)?${shapeOf(host, subdomains)}${ports}/`;
  return { regexFilter, requestDomains: host === undefined || host.startsWith('[') ? undefined : [host] };
}

/** `requestDomains` takes in subdomains, so a host without them is told by its number of labels. */
function shapeOf(host: string | undefined, subdomains: boolean): string {
  if (host?.startsWith('[')) return host.replace(/[[\]]/g, '\\$&');
  if (host === undefined || subdomains) return '(?:[^/:]+|\\[.*\\])';
  return `[^./:]+(?:\\.[^./:]+){${host.split('.').length - 1}}\\.?`;
}
