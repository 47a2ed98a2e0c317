const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');
const doubling = (first, next) =>
  `a0: &a0 ${first}\n${lines(40, (n) => `a${n + 1}: &a${n + 1} ${next(`*a${n}`)}`)}`;

const DEEP = 'nested deeper than the limit';
const ALIASED = 'aliases may expand 1000 times';

/** Texts under 256 KiB that would take a careless reader minutes or gigabytes, with what their refusal says. */
export const EXCESSIVE_YAML = [
  ['endless brackets', '['.repeat(200_000), DEEP],
  ['endless dashes', '- '.repeat(100_000), DEEP],
  ['an alias that holds itself', 'a: &loop { b: *loop }', DEEP],
  [
    'depth through aliases',
    `a0: &a0 x\n${lines(20, (n) => `a${n + 1}: &a${n + 1} ${'['.repeat(20)}*a${n}${']'.repeat(20)}`)}`,
    DEEP,
  ],
  ['a flood of aliases', `[&a x${', *a'.repeat(60_000)}]`, ALIASED],
  ['aliases that double', doubling('[x]', (alias) => `[${alias}, ${alias}]`), ALIASED],
  ['empty lists that double', doubling('[]', (alias) => `[${alias}, ${alias}]`), ALIASED],
  ['merges that double', doubling('{ x: 1 }', (alias) => `{ <<: [${alias}, ${alias}] }`), ALIASED],
  ['many aliases of a long text', `[&a ${'x'.repeat(200_000)}${', *a'.repeat(999)}]`, ALIASED],
  ['a repeat among many keys', `${lines(25_000, (n) => `k${n}: 1`)}\nk0: 1`, 'keys must be unique'],
];
