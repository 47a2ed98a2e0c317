import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compilerArguments } from '../../src/workload/compile.js';
import { definitionOf, WORKLOADS } from './programs.js';

const dockerfileOf = (name) => join(WORKLOADS, name, 'Dockerfile');
const compiled = readdirSync(WORKLOADS).filter(
  (name) => existsSync(dockerfileOf(name)) && definitionOf(name).build,
);

test.each(compiled)('the Dockerfile of %s compiles it as a run does', (name) => {
  const lines = readFileSync(dockerfileOf(name), 'utf8')
    .replace(/\\\n */g, '')
    .split('\n');
  const args = compilerArguments({ recipe: definitionOf(name).build }, `/${name}`);
  expect(lines).toContain(`RUN cc ${args.join(' ')}`);
});
