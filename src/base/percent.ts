/** `5%` as 0.05. A bare number is undefined, since 5 and 0.05 could both mean five percent. */
export function parsePercent(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?|\.\d+)\s*%$/.exec(text.trim());
  return match ? Number(match[1]) / 100 : undefined;
}
