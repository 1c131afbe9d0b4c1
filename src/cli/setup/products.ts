// The agent products that setup knows: how to tell that one is installed, and where it reads skills and MCP entries.
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, userFolder } from '../../platform/paths.ts';

export interface Product {
  name: string;
  /** It counts as installed when one of these folders exists. */
  markers: string[];
  skills?: string;
  /** The user's file of MCP servers, and the key that they stand under. */
  mcp?: { file: string; key: string };
}

export function productsOf(env: Environment): Product[] {
  const home = (...parts: string[]): string => path.join(userFolder(env), ...parts);
  const config = (name: string): string => path.join(env.XDG_CONFIG_HOME || home('.config'), name);
  const own = (name: string, marker: string, mcp?: Product['mcp']): Product => ({
    name,
    markers: [marker],
    skills: path.join(marker, 'skills'),
    mcp,
  });
  const sharing = (name: string, ...markers: string[]): Product => ({
    name,
    markers,
    skills: home('.agents', 'skills'),
  });
  const codex = env.CODEX_HOME || home('.codex');
  const appData = {
    darwin: home('Library', 'Application Support', 'Code'),
    win32: path.join(env.APPDATA ?? home(), 'Code'),
  }[process.platform as string];
  const code = path.join(appData ?? config('Code'), 'User');
  return [
    own('Claude Code', env.CLAUDE_CONFIG_DIR || home('.claude'), {
      file: path.join(env.CLAUDE_CONFIG_DIR || home(), '.claude.json'),
      key: 'mcpServers',
    }),
    { ...sharing('Codex', codex), mcp: { file: path.join(codex, 'config.toml'), key: 'mcp_servers' } },
    own('Cursor', home('.cursor'), { file: home('.cursor', 'mcp.json'), key: 'mcpServers' }),
    own('Gemini CLI', home('.gemini'), { file: home('.gemini', 'settings.json'), key: 'mcpServers' }),
    { name: 'VS Code', markers: [code], mcp: { file: path.join(code, 'mcp.json'), key: 'servers' } },
    { name: 'Amp', markers: [config('amp')], skills: path.join(config('agents'), 'skills') },
    sharing('Cline', home('.cline')),
    sharing('Kimi', home('.kimi-code'), home('.kimi')),
    sharing('Pi', home('.pi', 'agent')),
    sharing('Warp', home('.warp')),
    sharing('Zed', config('zed')),
    own('Antigravity', home('.gemini', 'antigravity')),
    own('Augment', home('.augment')),
    own('Continue', home('.continue')),
    own('Crush', home('.config', 'crush')),
    own('Devin', config('devin')),
    own('Droid', home('.factory')),
    own('GitHub Copilot', home('.copilot')),
    own('Goose', config('goose')),
    own('Hermes', home('.hermes')),
    own('Junie', home('.junie')),
    own('Kilo', home('.kilo')),
    own('Kiro', home('.kiro')),
    own('Mistral Vibe', home('.vibe')),
    own('OpenClaw', home('.openclaw')),
    own('OpenCode', config('opencode')),
    own('OpenHands', home('.openhands')),
    own('Qwen', home('.qwen')),
    own('Roo', home('.roo')),
    own('Trae', home('.trae')),
    own('Windsurf', home('.codeium', 'windsurf')),
  ];
}

export function isInstalled({ markers }: Product): boolean {
  return markers.some((marker) => fs.existsSync(marker));
}
