import { appendFileSync, rmSync, statfsSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { printed } from '../cli.js';
import { folderWith } from '../folder.js';

/** A tmpfs in a mount namespace of its own, which goes with the test however that ends. */
export async function smallDisk({ skip }, size = '2m') {
  const mountPoint = folderWith();
  const script = `mount -t tmpfs -o size=${size} test "$0" && echo mounted && cat`;
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  const holder = execa('unshare', [...asRoot, '--mount', 'sh', '-c', script, mountPoint], { reject: false });
  onTestFinished(async () => {
    holder.stdin.end();
    await holder;
  });
  const isMounted = await printed(holder.stdout, /mounted/).catch(() => false);
  if (!isMounted && process.env.NODEBENCH_REQUIRE_NODE) throw new Error((await holder).stderr);
  skip(!isMounted, 'It needs a mount namespace.');
  const path = `/proc/${holder.pid}/root${mountPoint}`;
  const ballast = join(path, 'ballast');
  return {
    path,
    /** Takes up all but this many blocks, or gives some back. */
    fill(blocksLeft = 0) {
      const { bavail, bsize } = statfsSync(path);
      if (bavail >= blocksLeft) appendFileSync(ballast, Buffer.alloc((bavail - blocksLeft) * bsize));
      else truncateSync(ballast, statSync(ballast).size - (blocksLeft - bavail) * bsize);
    },
    free: () => rmSync(ballast),
  };
}
