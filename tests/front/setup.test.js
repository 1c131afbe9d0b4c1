import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { productsOf } from '../../src/cli/setup/products.ts';
import { cliPath, createHome } from '../support/home.js';

let home;
beforeEach(() => {
  home = createHome();
});
afterEach(() => home.remove());

const inHome = (name) => path.join(home.dir, name);
const read = (name) => fs.readFileSync(inHome(name), 'utf8');
const tree = () => fs.readdirSync(home.dir, { recursive: true }).sort();
function install(files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(inHome(name)), { recursive: true });
    fs.writeFileSync(inHome(name), text);
  }
}

describe('setup', () => {
  const settings = {
    '.claude/settings.json': '{}',
    '.claude.json': '{\n  "theme": "dark",\n  "mcpServers": {\n    "other": {}\n  }\n}\n',
    '.codex/config.toml': '# Mine\r\nmodel = "m"\r\n',
  };

  test('gives every product that it knows the skill, and edits none of their settings', async () => {
    const products = productsOf(home.env);
    for (const { markers } of products) fs.mkdirSync(markers[0], { recursive: true });
    install(settings);
    const { stdout, status } = await home.cli(['setup']);
    expect(status).toBe(0);
    const skilled = products.filter(({ skills }) => skills && fs.existsSync(path.join(skills, 'tabyard/SKILL.md')));
    expect(skilled.length).toBeGreaterThanOrEqual(25);
    for (const { name } of products) expect(stdout).toMatch(new RegExp(`^MCP entry for .*${name}`, 'm'));
    for (const [name, text] of Object.entries(settings)) expect(read(name)).toBe(text);
  });

  test('--dry-run writes nothing', async () => {
    install(settings);
    const before = tree();
    expect((await home.cli(['setup', '--write-mcp', '--dry-run'])).stdout).toMatch(
      /^would install the skill for Codex/m,
    );
    expect(tree()).toEqual(before);
  });

  test('writes entries when asked, once, and is undone to the byte', async () => {
    install(settings);
    const env = { DISPLAY: ':77' };
    for (const _ of [1, 2]) expect((await home.cli(['setup', '--write-mcp'], { env })).status).toBe(0);
    expect(JSON.parse(read('.claude.json')).mcpServers).toEqual({
      other: {},
      tabyard: { command: process.execPath, args: [cliPath, 'mcp'] },
    });
    expect(read('.codex/config.toml').match(/\[mcp_servers\.tabyard\]\r\ncommand/g)).toHaveLength(1);
    expect((await home.json(['config', 'get', 'headless'])).value).toBe(false);

    expect((await home.cli(['setup', '--undo'])).status).toBe(0);
    for (const [name, text] of Object.entries(settings)) expect(read(name)).toBe(text);
    expect(tree().filter((name) => name.includes('SKILL'))).toEqual([]);
    expect((await home.json(['config', 'get', 'headless'])).value).toBe(true);
  });

  test('is not misled by a folder of its name, and takes back what Codex has added to the entry', async () => {
    const [file, before, after] = [
      '.codex/config.toml',
      '[projects."/src/tabyard"]\nx = 1\n',
      '\n# Mine\n[tui]\ny = 2\n',
    ];
    install({ [file]: before });
    await home.cli(['setup', '--write-mcp']);
    expect(read(file)).toMatch(/^env_vars = .*"TABYARD_PROFILE"/m);
    fs.appendFileSync(inHome(file), `${after}\n[mcp_servers.tabyard.tools.browser_click]\nz = 3\n`);
    await home.cli(['setup', '--undo']);
    expect(read(file)).toBe(before + after);
  });

  test('and its undo leave what the user has edited or added, and renew or remove the rest', async () => {
    install(settings);
    await home.cli(['setup', '--write-mcp']);
    const skill = '.claude/skills/tabyard';
    const own = {
      [`${skill}/SKILL.md`]: 'Our rule',
      [`${skill}/references/shop.md`]: 'Our notes',
      '.claude.json': read('.claude.json').replace('"command"', '"env": { "A": "1" }, "command"'),
      '.codex/config.toml': `${read('.codex/config.toml')}[mcp_servers.tabyard.env]\r\nA = "1"\r\n`,
    };
    install(own);
    for (const [flag, isWhole] of [
      ['--write-mcp', true],
      ['--undo', false],
      ['--write-mcp', true],
    ]) {
      expect((await home.cli(['setup', flag])).stdout).toMatch(/^left .*edited/m);
      for (const [name, text] of Object.entries(own)) expect(read(name)).toBe(text);
      expect(fs.existsSync(inHome(`${skill}/references/refusals.md`))).toBe(isWhole);
    }
  });

  test.runIf(process.platform === 'linux')('edits to the service and to the extension are kept', async () => {
    const [unit] = (await home.json(['service', 'install'])).files;
    const edited = fs.readFileSync(unit, 'utf8').replace('Restart=', 'Nice=5\nRestart=');
    fs.writeFileSync(unit, edited.replace(/^ExecStart=.*/m, 'ExecStart=/moved/node'));
    await home.cli(['service', 'install']);
    expect(fs.readFileSync(unit, 'utf8')).toBe(edited);
    const { text } = await home.cli(['service', 'uninstall']);
    expect(fs.readFileSync(/ as (.*)/.exec(text)[1], 'utf8')).toBe(edited);

    const installLink = () => home.json(['extension', 'install', '--user-data-dir', '.']);
    const { extension } = (await installLink()).value;
    for (const name of ['worker.js', 'notes.txt']) fs.writeFileSync(path.join(extension, name), 'mine');
    expect((await installLink()).text).toContain('worker.js.bak');
    await home.cli(['extension', 'uninstall']);
    expect(fs.readdirSync(extension).sort()).toEqual(['notes.txt', 'worker.js.bak']);
  });

  test('edits settings with comments and a byte order mark, and keeps the comments and the file’s mode', async () => {
    const text = '// mine\r\n{\r\n\t"mcpServers": {\r\n\t\t"other": {} // keep\r\n\t}\r\n}\r\n';
    install({ '.cursor/mcp.json': `\ufeff${text}` });
    fs.chmodSync(inHome('.cursor/mcp.json'), 0o640);
    expect((await home.cli(['setup', '--write-mcp'])).status).toBe(0);
    expect(read('.cursor/mcp.json')).toContain('"other": {}, // keep\r\n\t\t"tabyard": {\r\n\t\t\t"command"');
    await home.cli(['setup', '--undo']);
    expect(read('.cursor/mcp.json')).toBe(text);
    expect(fs.statSync(inHome('.cursor/mcp.json')).mode & 0o777).toBe(0o640);
  });

  test('leaves alone a skill that is not its own, and settings that are not well formed', async () => {
    const own = { '.cursor/skills/tabyard/SKILL.md': 'mine', '.cursor/mcp.json': '{ // mine\n' };
    install(own);
    const { status, stderr } = await home.cli(['setup', '--write-mcp']);
    expect(status).toBe(1);
    expect(stderr).toMatch(/edit it by hand.*MCP entry for Cursor/s);
    await home.cli(['setup', '--undo']);
    for (const [name, text] of Object.entries(own)) expect(read(name)).toBe(text);
  });
});

describe('doctor', () => {
  const statesOf = ({ value }) => Object.fromEntries(value.map(({ check, state }) => [check, state]));

  test('tries the whole path, and leaves no session', async () => {
    const receipt = await home.json(['doctor']);
    expect(statesOf(receipt), receipt.text).toMatchObject({
      browser: 'ok',
      page: 'ok',
      screenshot: 'ok',
      program: 'ok',
      mcp: 'ok',
    });
    expect((await home.json(['status'])).value.sessions).toEqual([]);
  });

  test('names the remedy where there is no browser', async () => {
    const receipt = await home.json(['doctor'], { env: { TABYARD_BROWSER: inHome('absent') } });
    expect(receipt.ok).toBe(false);
    expect(receipt.value.at(-1)).toMatchObject({
      check: 'browser',
      state: 'failed',
      remedy: expect.stringContaining('install'),
    });
  });

  const inOwnNamespace = ['--pid', '--fork', '--mount-proc', 'bash', '-c'];
  test.runIf(spawnSync('unshare', [...inOwnNamespace, 'true']).status === 0)(
    'and the first receipt tell of a sandbox that ends with its command',
    () => {
      const line = `'${process.execPath}' '${cliPath}'`;
      const script = `exec -a bwrap bash -c "${line} tab new; ${line} doctor; ${line} stop; true"`;
      const { stdout } = spawnSync('unshare', [...inOwnNamespace, script], { env: home.env, encoding: 'utf8' });
      expect(stdout).toMatch(/^! This shell’s sandbox ends every process.*^note +shell: This shell’s sandbox/ms);
    },
  );

  test('names a sandbox that refuses the socket', async () => {
    const sandbox = home.write(
      'sandbox.cjs',
      `require('node:net').Socket.prototype.connect = function () {
      return this.destroy(Object.assign(new Error('connect EPERM'), { code: 'EPERM' })) }`,
    );
    const { text } = await home.json(['doctor'], { env: { NODE_OPTIONS: `--require ${sandbox}` } });
    expect(text).toMatch(/failed profile: .*sandbox.*\n +next: run this outside the sandbox/);
  });
});

test.each([
  ['tabyard sn', 'snapshot'],
  ['tabyard --session a dialog ', 'accept dismiss'],
  ['tabyard click e1 --b', '--browser --budget --button'],
  ['tabyard click e1 --button ', 'left middle right'],
  ['tabyard scroll d', 'down'],
  ['tabyard help relo', 'reload'],
])('bash completes %j', (line, words) => {
  const script = `tabyard() { '${process.execPath}' '${cliPath}' "$@"; }; eval "$(tabyard completions bash)"
    COMP_LINE='${line}' COMP_POINT=${line.length} _tabyard; echo "\${COMPREPLY[@]}"`;
  expect(execFileSync('bash', ['-c', script], { env: home.env, encoding: 'utf8' }).trim()).toBe(words);
});

/** For each shell: its start-up file, the line that the manual puts there, and what prints a line's completions. */
const SHELLS = {
  zsh: {
    file: '.zshrc',
    loads: 'eval "$(tabyard completions zsh)"',
    // It completes only at a terminal. Tab is pressed there, and the line is then made to print its last word.
    asks: [
      '-fc',
      String.raw`zmodload zsh/zpty; zpty shell zsh -di
        zpty -w shell "bindkey -e; last() { print -r -- \$@[-1] >~/word; exit }"
        zpty -w shell "$LINE"$'\t\C-alast '; zpty -r shell >/dev/null; cat ~/word`,
    ],
  },
  fish: {
    file: '.config/fish/config.fish',
    loads: 'tabyard completions fish | source',
    asks: ['-c', 'complete -C $LINE'],
  },
  pwsh: {
    file: '.config/powershell/Microsoft.PowerShell_profile.ps1',
    loads: 'tabyard completions powershell | Out-String | Invoke-Expression',
    asks: ['-Command', '(TabExpansion2 $env:LINE $env:LINE.Length).CompletionMatches.ListItemText'],
  },
};

for (const [shell, { file, loads, asks }] of Object.entries(SHELLS)) {
  test.runIf(spawnSync(shell, ['--version']).status === 0).each([
    ['a command, and no file beside it', 'tabyard sn', 'snapshot'],
    ['a flag', 'tabyard click "Save it" --butt', '--button'],
    ['a flag’s value', 'tabyard click e1 --button r', 'right'],
    ['a file where it has no word', 'tabyard upload e1 rep', 'report.pdf'],
  ])(`${shell} completes %s`, (_, line, word) => {
    const tabyard = `#!/bin/sh\nexec '${process.execPath}' '${cliPath}' "$@"\n`;
    install({ [file]: loads, 'bin/tabyard': tabyard, 'work/report.pdf': '', 'work/snail.txt': '' });
    fs.chmodSync(inHome('bin/tabyard'), 0o755);
    const env = {
      ...home.env,
      PATH: `${inHome('bin')}:${home.env.PATH}`,
      LINE: line,
      DOTNET_ROOT: process.env.DOTNET_ROOT,
      POWERSHELL_TELEMETRY_OPTOUT: '1',
    };
    const printed = execFileSync(shell, asks, { cwd: inHome('work'), env, encoding: 'utf8', timeout: 30_000 });
    expect(printed.trim()).toBe(word);
  });
}
