import { isUtf8 } from 'node:buffer';
import { findSecrets } from './secrets.js';

const HIDDEN = '(hidden)';
// Any stretch of a value this long is hidden, so that a value is caught when it is cut short, wrapped or quoted.
const STRETCH = 8;
// A setting such as AUTH=1 is no secret, and hiding it would garble every number in the text.
const MIN_LENGTH = 3;

/** Returns a filter that takes the secrets in `data` out of what a program printed. */
export function secretHider(data: unknown): (text: string) => string {
  // A Secret holds its values in base64, and a program may print either form.
  const secrets = findSecrets(data, MIN_LENGTH)
    .flatMap((secret) => [secret, ...decoded(secret), Buffer.from(secret).toString('base64')])
    .map((secret) => secret.trim())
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

function decoded(text: string): string[] {
  const bytes = Buffer.from(text, 'base64');
  return isUtf8(bytes) && bytes.toString('base64') === text.replace(/\s/g, '') ? [bytes.toString()] : [];
}
