import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { packagePath } from '../../src/base/package.js';

const FENCE = /^ *```(\w*)[^\n]*\n(.*?)^ *```$/gms;

const pathOf = (page) => resolve(packagePath('.'), page);
const textOf = (page) => readFileSync(pathOf(page), 'utf8');

/** The manual's pages, by their path in the package. */
export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md'));

export function codeBlocks(page) {
  const blocks = [...textOf(page).matchAll(FENCE)];
  return blocks.map(([, language, code]) => ({ language, code }));
}

export function prose(page) {
  return textOf(page).replace(FENCE, '');
}

/** Inline links, link definitions and HTML attributes that name no other site. */
export function relativeLinks(page) {
  const links = prose(page).matchAll(/(?:\]\(|^\[[^^\]]+\]: +|\b(?:href|src)=")(?!\w+:)([^)"\s]+)/gm);
  return [...links].map(([, link]) => link);
}

export function brokenLinks(page) {
  return relativeLinks(page).filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(page), decodeURI(file)) : page;
    if (!existsSync(pathOf(target))) return true;
    return anchor !== undefined && target.endsWith('.md') && !anchorsOf(target).includes(anchor);
  });
}

function anchorsOf(page) {
  return [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

export function libraryExample() {
  return codeBlocks('docs/reference/library.md').find(({ language }) => language === 'js').code;
}
