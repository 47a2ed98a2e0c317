import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { packagePath } from '../../src/base/package.js';
import { codeBlocks } from './markdown.js';

// Finds the commands and jobs in the manual, and the blocks that look like one and would go untried.

const SHELLS = ['sh', 'bash', 'console'];
const keysOf = (schema) =>
  Object.keys(JSON.parse(readFileSync(packagePath(`schemas/${schema}.schema.json`), 'utf8')).properties);
const WORKLOAD_KEYS = keysOf('workload');
const JOB_KEYS = keysOf('job').filter((key) => !WORKLOAD_KEYS.includes(key));

function callsIn(code) {
  const calls = code.replace(/ *\\\n */g, ' ').matchAll(/(?:^|&&|\$|npx|sudo) *nodebench ([^\n#|&;<>]*)/gm);
  return [...calls].map(([, text]) => text);
}

/** The arguments of each call to nodebench in a snippet, less any remark. A synopsis, with [options], is not one. */
export function examplesIn(code) {
  return callsIn(code)
    .map((text) => text.replace(/ {3,}[a-z].*/, ''))
    .map((text) => (text.split("'").length % 2 === 0 ? text.replace(/'\s*$/, '') : text).trim())
    .filter((text) => !/ \[|\.\.\.|`|\$\(/.test(text));
}

export function pageExamples(page) {
  return codeBlocks(page).flatMap(({ language, code }) =>
    SHELLS.includes(language) ? examplesIn(code) : [],
  );
}

const hasKey = (code, keys) => new RegExp(`^(${keys.join('|')}):`, 'm').test(code);

function kindOfYaml(code) {
  if (hasKey(code, ['kind'])) return 'Kubernetes object';
  if (hasKey(code, JOB_KEYS)) return 'job';
  if (hasKey(code, WORKLOAD_KEYS)) return 'workload';
  return hasKey(code, ['versions']) ? 'add-on channel' : undefined;
}

/** A page's whole or partial files of one kind: `job` or `workload`. */
export function snippets(page, kind) {
  return codeBlocks(page)
    .filter(({ language, code }) => language === 'yaml' && kindOfYaml(code) === kind)
    .map(({ code }) => code);
}

export function unreadBlocks(page) {
  return codeBlocks(page)
    .filter(isUnread)
    .map(({ code }) => code);
}

function isUnread({ language, code }) {
  if (language === 'yaml')
    return !kindOfYaml(code) || parseAllDocuments(code).some(({ errors }) => errors.length > 0);
  if (SHELLS.includes(language)) {
    const mentions = code.replace(/(^| )#.*/gm, '').match(/(?<![\w/.-])nodebench [a-z-]/g) ?? [];
    return mentions.length !== callsIn(code).length;
  }
  // What a command prints may name another.
  return language !== 'text' && (callsIn(code).length > 0 || hasKey(code, JOB_KEYS));
}
