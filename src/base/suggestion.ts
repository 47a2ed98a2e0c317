import { closest, distance } from 'fastest-levenshtein';

/** The known word that this one is probably a typo for. */
export function likelyMeant(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const typed = word.normalize('NFKC').toLowerCase();
  const nearest = closest(typed, lowered);
  const tolerance = Math.min(2, Math.floor(typed.length / 2));
  return distance(typed, nearest) <= tolerance ? known[lowered.indexOf(nearest)] : undefined;
}

export function suggest(word: string, known: readonly string[]): string {
  const meant = likelyMeant(word, known);
  return meant ? `Did you mean ${meant}?` : `Use one of: ${known.join(', ')}.`;
}
