import { usageOf } from '../parsers/usage.ts';
import type { CommandEntry } from '../protocol/catalogue.ts';
import { argumentRows, commands, commandsByTopic, type Row, SHARED_ROWS, TARGET_ROWS } from './manual.ts';

const WIDEST_FORM = 34;

/** Help on the command or group that `words` begin with, or on everything. Undefined if there is no such command. */
export function helpOn([first, second]: string[]): string | undefined {
  if (first === undefined) return overview();
  const named = (wanted: string) => commands.find(({ name }) => name === wanted);
  const member = named(`${first} ${second}`);
  if (member) return commandHelp(member);
  const command = named(first);
  const group = commands.filter(({ name }) => name.startsWith(`${first} `));
  return paragraphs(command && commandHelp(command), section(`${first} commands`, group.map(summaryRow))) || undefined;
}

function overview(): string {
  return paragraphs(
    `tabyard ${VERSION}: many agents in one real, logged-in browser`,
    'Usage: tabyard COMMAND [ARGUMENTS] [FLAGS]',
    section('Example', [
      ['tabyard open example.com', 'Prints the page, with a ref such as e3 on each control'],
      ['tabyard click e3', 'Prints what changed'],
      ['tabyard help click', "A command's flags and examples"],
    ]),
    ...commandsByTopic().map(([topic, entries]) => section(topic, entries.map(summaryRow))),
    section('Targets', TARGET_ROWS),
    section('Flags for every command', SHARED_ROWS),
    'Exit status: 0 done, 1 refused or failed, 2 wrong usage.',
  );
}

function commandHelp(command: CommandEntry): string {
  const usage = usageOf(command);
  return paragraphs(
    `Usage: tabyard ${usage}`,
    `${command.summary}.`,
    command.details,
    section('Arguments', argumentRows(command)),
    usage.includes('TARGET') ? section('Targets', TARGET_ROWS) : undefined,
    section(
      'Examples',
      command.examples.map((example) => [`tabyard ${example}`, '']),
    ),
  );
}

function summaryRow(command: CommandEntry): Row {
  return [usageOf(command), command.summary];
}

function section(title: string, rows: Row[]): string | undefined {
  if (rows.length === 0) return undefined;
  const width = Math.min(WIDEST_FORM, Math.max(...rows.map(([form]) => form.length)));
  return [`${title}:`, ...rows.map(([form, meaning]) => `  ${form.padEnd(width)}  ${meaning}`.trimEnd())].join('\n');
}

function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
