import { createReadStream } from 'node:fs';
import { chmod, copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { cachedFolder } from '../base/cache.js';
import { digestOfFile } from '../base/digest.js';
import { NodebenchError } from '../base/errors.js';
import { unreadable } from './unreadable.js';

// Offsets and values are those of elf(5), for 64-bit little-endian files.
const ELF_64_LITTLE_ENDIAN = '\x7fELF\x02\x01';
const MACHINES: Record<number, string> = { 62: 'amd64', 183: 'arm64' };
const EXECUTABLE_TYPES = [2, 3];
const PT_INTERP = 3;
const HEADER_BYTES = 64;
const SEGMENT_BYTES = 56;

/** The architecture of a static Linux program. Refuses any other file, which an empty container could not start. */
export async function staticArchitecture(path: string): Promise<string> {
  const refuse = (problem: string, hint: string): Error =>
    new NodebenchError('input', `${path} ${problem}.`, { hint });
  const header = await readBytes(path, 0, HEADER_BYTES);
  if (header.toString('latin1', 0, 2) === '#!') {
    const hint = 'Use an image that has its interpreter, and add the script under files.';
    throw refuse('is a script, not a static program', hint);
  }
  const isProgram =
    header.length === HEADER_BYTES &&
    header.toString('latin1', 0, 6) === ELF_64_LITTLE_ENDIAN &&
    EXECUTABLE_TYPES.includes(header.readUInt16LE(16)) &&
    header.readUInt32LE(24) !== 0;
  if (!isProgram) throw refuse('is not a 64-bit Linux program', 'Build it for Linux, linked statically.');
  const tableBytes = header.readUInt16LE(56) * SEGMENT_BYTES;
  const table = await readBytes(path, header.readUInt32LE(32), tableBytes);
  if (table.length < tableBytes) throw refuse('is cut short', 'Build or copy it again.');
  for (let offset = 0; offset < tableBytes; offset += SEGMENT_BYTES) {
    if (table.readUInt32LE(offset) !== PT_INTERP) continue;
    const hint = 'Link it with -static (Go: CGO_ENABLED=0), or use image, archive or rootfs.';
    throw refuse('is linked dynamically, and its container would have no libraries', hint);
  }
  return MACHINES[header.readUInt16LE(18)] ?? 'another architecture';
}

/** A cached copy, so that a rebuild during the run changes nothing. Downloads often lack the execute bit. */
export async function runnableCopy(path: string, architecture: string): Promise<string> {
  const builtFor = await staticArchitecture(path);
  if (builtFor !== architecture) {
    throw new NodebenchError('input', `${path} is built for ${builtFor}, but the node is ${architecture}.`, {
      hint: `Build it for linux/${architecture}.`,
    });
  }
  const name = basename(path);
  const folder = await cachedFolder(
    `programs/${(await digestOfFile(path)).slice(-32)}/${name}`,
    async (staging) => {
      await copyFile(path, join(staging, name));
      await chmod(join(staging, name), 0o755);
    },
  );
  return join(folder, name);
}

function readBytes(path: string, start: number, count: number): Promise<Buffer> {
  return buffer(createReadStream(path, { start, end: start + Math.max(count, 1) - 1 })).catch(
    (cause: unknown) => {
      throw unreadable(path, cause);
    },
  );
}
