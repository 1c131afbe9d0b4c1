import { kebabCase } from '../parsers/usage.ts';
import type { CommandGrammar, JsonSchema } from '../protocol/catalogue.ts';
import type { Reply } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { SHARED_FLAGS } from './shared-flags.ts';

/** Each asks tabyard itself, so that it never goes out of date, and falls back to file names. */
const SCRIPTS: Record<string, string> = {
  bash: `_tabyard() { COMPREPLY=($(tabyard completions --line="\${COMP_LINE:0:COMP_POINT}")); }
complete -o default -F _tabyard tabyard`,
  zsh: `_tabyard() { local found=(\${(f)"$(tabyard completions --line="\${words[1,CURRENT]}")"}); (( $#found )) && compadd -a found || _files }
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
compdef _tabyard tabyard`,
  fish: `function __tabyard_finds
  set -g __tabyard_found (tabyard completions --line=(commandline -cp | string collect))
  test -n "$__tabyard_found"
end
complete -c tabyard -n __tabyard_finds -f -a '$__tabyard_found'`,
  // PowerShell takes an empty line for an answer, and then offers no files.
  powershell: `Register-ArgumentCompleter -Native -CommandName tabyard -ScriptBlock {
  param($word, $ast, $position)
  $length = $position - $ast.Extent.StartOffset
  tabyard completions "--line=$($ast.ToString().PadRight($length).Substring(0, $length))" | Where-Object { $_ }
}`,
};

/** The words that the last one of a command line could become. */
function completionsFor(line: string, commands: CommandGrammar[]): string[] {
  const [, ...words] = line.trimStart().split(/\s+/);
  const begun = words.pop() ?? '';
  const firstWords = commands.map(({ name }) => name.replace(/ .*/, ''));
  const at = words.findIndex((word) => firstWords.includes(word) && word !== 'help');
  const [first, second] = at < 0 ? [] : words.slice(at);
  const command =
    commands.find(({ name }) => name === `${first} ${second}`) ?? commands.find(({ name }) => name === first);
  const { positionals = [], args } = command ?? {};
  const own = Object.entries(args?.properties ?? {});
  const flags = new Map<string, JsonSchema>(
    [...Object.entries(SHARED_FLAGS), ...own.filter(([name]) => !positionals.includes(name))].map(([name, schema]) => [
      `--${kebabCase(name)}`,
      schema,
    ]),
  );
  const choicesOf = (schema: JsonSchema | undefined): string[] => (schema?.items ?? schema)?.enum ?? [];
  const candidates = (): string[] => {
    const awaiting = flags.get(words.at(-1) ?? '');
    if (awaiting && awaiting.type !== 'boolean') return choicesOf(awaiting);
    if (begun.startsWith('-')) return [...flags.keys()];
    if (first === undefined) return firstWords;
    const seconds =
      second === undefined
        ? commands.flatMap(({ name }) => (name.startsWith(`${first} `) ? name.slice(first.length + 1) : []))
        : [];
    const position = words.length - at - (command?.name.split(' ').length ?? 1);
    return [...seconds, ...choicesOf(args?.properties?.[positionals[position] ?? ''])];
  };
  return [...new Set(candidates())].filter((word) => word.startsWith(begun)).sort();
}

export function completions({ shell, line }: { shell?: string; line?: string }, commands: CommandGrammar[]): Reply {
  const text = line === undefined ? SCRIPTS[shell ?? ''] : completionsFor(line, commands).join('\n');
  if (text === undefined)
    throw new Refusal('invalid_arguments', 'completions needs a shell.', `use ${Object.keys(SCRIPTS).join(', ')}`);
  return { text };
}
