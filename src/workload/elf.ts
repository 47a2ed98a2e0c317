import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { NodebenchError } from '../base/errors.js';
import { unreadable } from './unreadable.js';

// Offsets and values are those of elf(5), for 64-bit little-endian files.
const ELF_64_LITTLE_ENDIAN = '\x7fELF\x02\x01';
const MACHINES: Record<number, string> = { 62: 'amd64', 183: 'arm64' };
const EXECUTABLE_TYPES = [2, 3];
const [PT_LOAD, PT_DYNAMIC, PT_INTERP] = [1, 2, 3];
const [DT_NULL, DT_NEEDED, DT_STRTAB, DT_SONAME, DT_RPATH, DT_RUNPATH] = [0, 1, 5, 14, 15, 29];
const HEADER_BYTES = 64;
const SEGMENT_BYTES = 56;
const DYNAMIC_ENTRY_BYTES = 16;
/** Far more than any real name, search path or dynamic segment takes. */
const MAX_READ_BYTES = 1 << 16;

interface Segment {
  type: number;
  offset: number;
  address: number;
  bytes: number;
}

/** A program or a shared library. */
export interface Elf {
  path: string;
  architecture: string;
  hasEntryPoint: boolean;
  /** Whether it names an interpreter. */
  isDynamic: boolean;
  segments: Segment[];
}

/** What a file tells the dynamic linker. */
export interface Linkage {
  interpreter?: string;
  soname?: string;
  needed: string[];
  rpath?: string;
  runpath?: string;
}

/** Undefined for any file but a 64-bit program or library. */
export async function readElf(path: string): Promise<Elf | undefined> {
  const header = await readBytes(path, 0, HEADER_BYTES);
  const isElf =
    header.length === HEADER_BYTES &&
    header.toString('latin1', 0, 6) === ELF_64_LITTLE_ENDIAN &&
    EXECUTABLE_TYPES.includes(header.readUInt16LE(16));
  if (!isElf) return undefined;
  const table = await readRows(path, wordAt(header, 32), header.readUInt16LE(56), SEGMENT_BYTES);
  const segments = table.map((row) => ({
    type: row.readUInt32LE(0),
    offset: wordAt(row, 8),
    address: wordAt(row, 16),
    bytes: wordAt(row, 32),
  }));
  return {
    path,
    architecture: MACHINES[header.readUInt16LE(18)] ?? 'another architecture',
    hasEntryPoint: wordAt(header, 24) !== 0,
    isDynamic: segments.some(({ type }) => type === PT_INTERP),
    segments,
  };
}

export async function readLinkage({ path, segments }: Elf): Promise<Linkage> {
  const interpreter = segments.find(({ type }) => type === PT_INTERP);
  const entries = await dynamicEntries(path, segments);
  const valuesOf = (wanted: number): number[] =>
    entries.filter(({ tag }) => tag === wanted).map(({ value }) => value);
  const stringsOf = async (tag: number): Promise<string[]> => {
    const strings: string[] = [];
    for (const value of valuesOf(tag)) {
      const at = (valuesOf(DT_STRTAB)[0] ?? NaN) + value;
      const segment = segments.find(
        ({ type, address, bytes }) => type === PT_LOAD && at >= address && at < address + bytes,
      );
      if (!segment) throw damaged(path);
      strings.push(await readString(path, at - segment.address + segment.offset));
    }
    return strings;
  };
  return {
    interpreter: interpreter && (await readString(path, interpreter.offset)),
    soname: (await stringsOf(DT_SONAME))[0],
    needed: await stringsOf(DT_NEEDED),
    rpath: (await stringsOf(DT_RPATH))[0],
    runpath: (await stringsOf(DT_RUNPATH))[0],
  };
}

export async function readBytes(path: string, start: number, count: number): Promise<Buffer> {
  if (!Number.isSafeInteger(start + count)) throw damaged(path);
  return buffer(createReadStream(path, { start, end: start + Math.max(count, 1) - 1 })).catch(
    (cause: unknown) => {
      throw unreadable(path, cause);
    },
  );
}

async function dynamicEntries(path: string, segments: Segment[]): Promise<{ tag: number; value: number }[]> {
  const dynamic = segments.find(({ type }) => type === PT_DYNAMIC);
  if (!dynamic) return [];
  const count = Math.floor(Math.min(dynamic.bytes, MAX_READ_BYTES) / DYNAMIC_ENTRY_BYTES);
  const rows = await readRows(path, dynamic.offset, count, DYNAMIC_ENTRY_BYTES);
  const entries = rows.map((row) => ({ tag: wordAt(row, 0), value: wordAt(row, 8) }));
  const end = entries.findIndex(({ tag }) => tag === DT_NULL);
  if (end < 0) throw damaged(path);
  return entries.slice(0, end);
}

async function readRows(path: string, start: number, count: number, rowBytes: number): Promise<Buffer[]> {
  const table = await readBytes(path, start, count * rowBytes);
  if (table.length < count * rowBytes) throw damaged(path);
  return Array.from({ length: count }, (_, index) => table.subarray(index * rowBytes));
}

async function readString(path: string, start: number): Promise<string> {
  const bytes = await readBytes(path, start, MAX_READ_BYTES);
  const end = bytes.indexOf(0);
  if (end < 0) throw damaged(path);
  return bytes.toString('utf8', 0, end);
}

function wordAt(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigUInt64LE(offset));
}

function damaged(path: string): NodebenchError {
  return new NodebenchError('input', `${path} is cut short or damaged.`, { hint: 'Build or copy it again.' });
}
