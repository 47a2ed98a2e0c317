import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file shipped with nodebench. src/ and dist/ are equally deep, so this holds for both. */
export function packagePath(relativePath: string): string {
  return fileURLToPath(new URL(`../../${relativePath}`, import.meta.url));
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}
