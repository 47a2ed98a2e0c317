import { createReadStream, createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import type { ReadableWritablePair } from 'node:stream/web';
import { pipeline } from 'node:stream/promises';
import {
  createTarDecoder,
  createTarPacker,
  type DecoderOptions,
  type ParsedTarEntry,
  type TarHeader,
} from 'modern-tar';

export interface TarMember {
  header: Pick<TarHeader, 'name' | 'size' | 'mode' | 'type' | 'linkname'>;
  /** A file to copy, or the bytes themselves. */
  body?: { path: string } | Uint8Array;
}

/** Each entry's body must be read or cancelled before the next one comes. */
export function tarEntries(
  bytes: AsyncIterable<Uint8Array>,
  options: DecoderOptions,
): AsyncIterable<ParsedTarEntry> {
  // The decoder is typed with the DOM's streams, which at run time are Node's.
  const decoder = createTarDecoder(options) as unknown as ReadableWritablePair<ParsedTarEntry, Uint8Array>;
  return Readable.toWeb(Readable.from(bytes, { objectMode: false })).pipeThrough(decoder);
}

/** Times and owners are fixed, so the same members give the same bytes. */
export async function writeTar(path: string, members: readonly TarMember[]): Promise<void> {
  const { readable, controller } = createTarPacker();
  const pack = async (): Promise<void> => {
    for (const { header, body } of members) {
      const sink = controller.add({ ...header, mtime: new Date(0), uid: 0, gid: 0 });
      if (!body) await sink.close();
      else
        await Readable.toWeb(
          'path' in body ? createReadStream(body.path, { highWaterMark: 1 << 20 }) : Readable.from([body]),
        ).pipeTo(sink);
    }
    controller.finalize();
  };
  await Promise.all([pack(), pipeline(readable, createWriteStream(path))]);
}
