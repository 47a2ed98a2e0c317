export interface Round<Result> {
  own: Result;
  peer: Result;
}

/** Runs both in every round. They take turns to go first, so that drift of the machine favours neither. */
export async function takeTurns<Result>(
  count: number,
  own: () => Promise<Result>,
  peer: () => Promise<Result>,
): Promise<Round<Result>[]> {
  const rounds: Round<Result>[] = [];
  for (let round = 0; round < count; round++) {
    rounds.push(
      round % 2 ? { peer: await peer(), own: await own() } : { own: await own(), peer: await peer() },
    );
  }
  return rounds;
}

export function rangeOf(ratios: readonly number[]): string {
  return `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
}

export function printHeadings(headings: readonly string[]): void {
  printRow(headings);
  printRow(headings.map(() => '---'));
}

export function printRow(cells: readonly (string | number)[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}
