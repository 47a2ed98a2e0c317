/** Holm's step-down adjustment (1979), which bounds the chance of any false alarm. Keeps the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  const smallestFirst = pValues.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p);
  let floor = 0;
  for (const [position, { p, index }] of smallestFirst.entries()) {
    floor = Math.max(floor, Math.min(1, p * (pValues.length - position)));
    adjusted[index] = floor;
  }
  return adjusted;
}
