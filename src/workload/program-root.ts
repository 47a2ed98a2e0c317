import { chmod, copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { cachedFolder } from '../base/cache.js';
import { digestOf, digestOfFile } from '../base/digest.js';
import { NodebenchError } from '../base/errors.js';
import type { Elf } from './elf.js';
import { sharedLibraries } from './shared-libraries.js';

/** One folder for all, so that the image does not depend on where the program was installed. */
export const LIBRARY_FOLDER = '/usr/lib';

const SYSTEM_FILES = {
  '/etc/passwd': 'root:x:0:0:root:/tmp:/sbin/nologin\nnobody:x:65534:65534:nobody:/tmp:/sbin/nologin\n',
  // Debian's builds ask for nogroup, others for nobody.
  '/etc/group': 'root:x:0:\nnobody:x:65534:\nnogroup:x:65534:\n',
  '/etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\nservices: files\n',
  '/etc/services': 'http 80/tcp\nhttps 443/tcp\n',
};
const SCRATCH_FOLDERS = ['/run', '/tmp', '/var/tmp'];
const MAX_PATH_BYTES = 256;

/** A cached root file system for a dynamically linked program, which is in `/` under its file name. */
export async function programRoot(program: Elf): Promise<string> {
  const name = basename(program.path);
  const copies: [target: string, local: string][] = [[`/${name}`, program.path]];
  for (const [library, path] of await sharedLibraries(program))
    copies.push([posix.resolve(LIBRARY_FOLDER, library), path]);
  const writable = [...SCRATCH_FOLDERS, ...stateFolders(await readFile(program.path))];
  const targets = [...copies.map(([target]) => target), ...Object.keys(SYSTEM_FILES), ...writable];
  if (targets.slice(1).some((target) => target.split('/')[1] === name)) {
    throw new NodebenchError('input', `${program.path} has the name of its container's folder /${name}.`, {
      hint: 'Name a link to it instead.',
    });
  }

  const digests = await Promise.all(copies.map(([, local]) => digestOfFile(local)));
  const key = digestOf(JSON.stringify([targets, digests, SYSTEM_FILES])).slice(-32);
  return cachedFolder(`program-roots/${key}`, async (root) => {
    for (const target of targets) await mkdir(dirname(join(root, target)), { recursive: true });
    for (const [target, local] of copies) {
      await copyFile(local, join(root, target));
      await chmod(join(root, target), 0o755);
    }
    for (const [target, text] of Object.entries(SYSTEM_FILES)) await writeFile(join(root, target), text);
    for (const folder of writable) {
      await mkdir(join(root, folder), { recursive: true });
      await chmod(join(root, folder), 0o1777);
    }
  });
}

/** The folders of the paths under /var that are compiled in. A package makes them, and nginx stops without its own. */
function stateFolders(program: Buffer): string[] {
  const folders = new Set<string>();
  for (let at = program.indexOf('/var/'); at >= 0; at = program.indexOf('/var/', at + 1)) {
    const [text = ''] = program.toString('latin1', at, at + MAX_PATH_BYTES).split('\0');
    if (/^\/var(\/\w[\w.-]*){2,}$/.test(text)) folders.add(posix.dirname(text));
  }
  return [...folders];
}
