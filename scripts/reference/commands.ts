import { Help } from 'commander';
import { allCommands } from '../../src/cli/commands.js';

/** Each command's `--help` as a Markdown section. What an earlier command explained alike is only named. */
export function commandSections(): string {
  const help = new Help();
  const shown = new Set<string>();
  const sections = allCommands().map((command) => {
    const entries = [
      ...command.registeredArguments.map((each) => [each.name(), help.argumentDescription(each)]),
      ...command.options.map((each) => [each.flags, help.optionDescription(each)]),
    ].map(([term, text]) => ({
      name: term!.split(' ')[0],
      line: `- \`${term}\`: ${text!.replaceAll('"', '')}`,
    }));
    const repeated = entries.filter(({ line }) => shown.has(line));
    const lines = entries.filter(({ line }) => !shown.has(line)).map(({ line }) => line);
    for (const line of lines) shown.add(line);
    if (repeated.length > 0)
      lines.push(`- As above: ${repeated.map(({ name }) => `\`${name}\``).join(', ')}.`);
    const usage = `${command.name()} ${command.usage().replace('[options] ', '')}`;
    return `## ${command.name()}\n\n\`${usage}\`: ${command.description()}\n\n${lines.join('\n')}`;
  });
  return sections.join('\n\n');
}
