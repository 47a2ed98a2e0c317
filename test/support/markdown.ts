import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package.js';

const FENCE = /^ *```(\w*)\n(.*?)^ *```$/gms;

/** The manual's pages, by their path in the package. */
export const PAGES = ['README.md', ...readdirSync(packagePath('docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && existsSync(packagePath(page)),
);

export function codeBlocks(page) {
  const blocks = [...readFileSync(packagePath(page), 'utf8').matchAll(FENCE)];
  return blocks.map(([, language, code]) => ({ language, code }));
}

export function prose(page) {
  return readFileSync(packagePath(page), 'utf8').replace(FENCE, '');
}

export function libraryExample() {
  return codeBlocks('docs/library.md').find(({ language }) => language === 'js').code;
}
