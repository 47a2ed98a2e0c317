import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { localHost } from '../../src/host/local.js';
import { SshHost } from '../../src/host/ssh.js';
import { chooseCompiler } from '../../src/provider/compiler.js';
import { folderWith } from '../support/folder.js';
import { startSshd } from '../support/sshd.js';

const [OURS, OTHER] = process.arch === 'arm64' ? ['arm64', 'amd64'] : ['amd64', 'arm64'];

function programWith(main) {
  const root = folderWith({
    "it's/main.c": main,
    'common/a.h': '#define A 40',
    'elsewhere/b.h': '#define B 2',
  });
  const recipe = { sources: ['main.c'], flags: [`-I${join(root, 'elsewhere')}`], libraries: ['m'] };
  return [{ name: 'answer', folder: join(root, "it's"), recipe }, join(root, 'answer')];
}

test('programs are built here when the host has our architecture', async () => {
  expect((await chooseCompiler(localHost, OURS)).description).toMatch(/^on this machine/);
});

test('for another architecture they are built on the host, with their headers, and brought back', async (context) => {
  const host = await SshHost.connect((await startSshd(context)).address);
  onTestFinished(() => host.close());
  const { description, compiler } = await chooseCompiler(host, OTHER);
  expect(description).toBe('on box with cc');

  const [program, output] = programWith(
    '#include "../common/a.h"\n#include <b.h>\nint main() { return A + B; }',
  );
  await compiler.compile(program, output);
  expect((await execa(output, { reject: false })).exitCode).toBe(42);
  await expect(compiler.compile(...programWith('int main() { oops }'))).rejects.toThrow(
    /answer does not compile:.*oops/s,
  );
});

test('a named compiler that builds for the wrong architecture is refused', async () => {
  const { compiler } = await chooseCompiler(localHost, OTHER, 'cc');
  await expect(compiler.compile(...programWith('int main() {}'))).rejects.toThrow(
    `cc builds for ${OURS}, but the node is ${OTHER}.`,
  );
});

test('with no compiler anywhere, the error gives both ways out', async () => {
  const bare = { name: 'box', run: (command) => localHost.run(command, { env: { PATH: folderWith() } }) };
  await expect(chooseCompiler(bare, OTHER)).rejects.toMatchObject({
    hint: expect.stringMatching(/Install gcc .* on box, or name a cross-compiler/),
  });
});
