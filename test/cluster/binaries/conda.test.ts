import { describe, expect, test, vi } from 'vitest';
import { resolveKubernetesBinary } from '../../../src/cluster/binaries/resolve.js';
import { bareMachine, foreign, native } from './fixtures.js';

const packages = ['1.98.9', '1.98.10', '1.99.0'].map((version) => ({ version }));

/** Answers `search`, and for `create` installs a kubelet that prints the specification asked for. */
const standIn = (searchReply: unknown) => `#!/bin/sh
[ "$1" = search ] && echo '${JSON.stringify(searchReply)}' && exit
[ "$1" = create ] || exit
for word; do [ "$last" = --prefix ] && prefix=$word; last=$word; done
/bin/mkdir -p "$prefix/bin"
printf '#!/bin/sh\\necho %s\\n' "$last" >"$prefix/bin/kubelet"
`;

describe.skipIf(process.platform !== 'linux')('on Linux', () => {
  test.each([
    ['micromamba', { result: { pkgs: packages } }],
    ['conda', { 'kubernetes-node': packages }],
  ])('%s supplies its newest patch, and nothing is downloaded', async (tool, reply) => {
    const { write, requests } = await bareMachine();
    await write(`bin/${tool}`, standIn(reply));
    for (const time of ['fetched', 'cached']) {
      const onProgress = vi.fn();
      const { version } = await resolveKubernetesBinary('kubelet', '1.98', {
        architecture: native,
        onProgress,
      });
      expect(version, time).toBe('1.98.10');
      expect(onProgress).toHaveBeenLastCalledWith(
        expect.stringContaining('using 1.98.10: the newest on conda-forge, which may lag'),
      );
    }
    expect(requests).toEqual([]);
  });

  test.each([
    ['a version', '1.99.1', native],
    ['an architecture', '1.99.0', foreign],
  ])('%s that conda cannot supply is downloaded', async (_, version, architecture) => {
    const { write, requests, publishKubelet } = await bareMachine();
    await write('bin/micromamba', standIn({ result: { pkgs: packages } }));
    const { address } = publishKubelet(version, architecture);
    await resolveKubernetesBinary('kubelet', version, { architecture });
    expect(requests.at(-1)?.url).toBe(`/${address}`);
  });

  test('when every source fails, each gives its reason', async () => {
    const { write } = await bareMachine();
    await write('bin/mamba', '#!/bin/sh\necho no route >&2; exit 1');
    await expect(resolveKubernetesBinary('kubelet', '1.99.0', { architecture: native })).rejects.toThrow(
      /conda-forge: mamba exited with 1: no route\n {2}download: .* HTTP 404/,
    );
  });
});
