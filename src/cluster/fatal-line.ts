const FATAL =
  /"command failed"|Failed to start ContainerManager|^F\d{4} |^panic: |^Error: |level=fatal|"level":"fatal"/;

/** The line of a daemon's log that says why it ended: the last fatal one, or else the last of all. */
export function fatalLine(log: string): string {
  const lines = log.split('\n').filter((line) => line.trim() !== '');
  const line = lines.findLast((candidate) => FATAL.test(candidate)) ?? lines.at(-1) ?? 'it logged nothing';
  // A rejected configuration is followed by a dump of all its fields.
  return line.replace(/, path: &TypeMeta.*/, '"').slice(0, 1000);
}
