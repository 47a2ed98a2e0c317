import type { WorkloadObject } from './objects.js';

const HIDDEN = '(hidden)';
// Any stretch of a value this long is hidden, so that a value is caught when it is cut short, wrapped or quoted.
const STRETCH = 8;

/** Returns a filter that takes the values of these objects' Secrets out of what a workload printed. */
export function secretHider(objects: readonly WorkloadObject[]): (text: string) => string {
  const secrets = objects
    .flatMap((object) => (object.kind === 'Secret' ? Object.values(object.values()) : []))
    .map((value) => value.toString().trim())
    .filter(Boolean);
  if (secrets.length === 0) return (text) => text;
  const stretches = new Set<string>();
  for (const secret of secrets) {
    const length = Math.min(STRETCH, secret.length);
    for (let start = 0; start + length <= secret.length; start++)
      stretches.add(secret.slice(start, start + length));
  }
  const lengths = [...new Set(secrets.map(({ length }) => Math.min(STRETCH, length)))].sort((a, b) => b - a);
  return (text) => {
    let shown = '';
    let hiddenUntil = 0;
    for (let start = 0; start < text.length; start++) {
      const length = lengths.find((each) => stretches.has(text.slice(start, start + each)));
      if (length === undefined) continue;
      if (start > hiddenUntil || shown === '') shown += text.slice(hiddenUntil, start) + HIDDEN;
      hiddenUntil = Math.max(hiddenUntil, start + length);
    }
    return shown + text.slice(hiddenUntil);
  };
}
