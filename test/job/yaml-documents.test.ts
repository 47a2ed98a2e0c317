import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { YamlDocuments } from '../../src/job/yaml-documents.js';

const levelsOf = (data) =>
  typeof data === 'object' && data ? 1 + Math.max(0, ...Object.values(data).map(levelsOf)) : 0;

test('data in any style of YAML, aliases included, is read at its own depth and refused one level short', () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.integer(), fc.constantFrom('*a', '&b', 'two\n*lines\n', null)),
      fc.array(tie('tree'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('tree'), { maxKeys: 3 }),
    ),
  }));
  fc.assert(
    fc.property(tree, fc.constantFrom('block', 'flow'), (part, collectionStyle) => {
      const data = { first: part, again: [part] };
      const read = (maxNesting) =>
        new YamlDocuments('a.yaml', stringify(data, { collectionStyle }), { maxNesting });
      const documents = read(levelsOf(data));
      expect(documents.all.map((document) => documents.dataOf(document))).toEqual([data]);
      expect(() => read(levelsOf(data) - 1)).toThrow('nested deeper');
    }),
    { seed: 1 },
  );
});
