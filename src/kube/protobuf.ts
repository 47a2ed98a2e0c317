import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

export const EMPTY_MESSAGE = new Uint8Array();

/** A protobuf message of one string, in field 1. */
export function textMessage(text: string): Uint8Array {
  return new BinaryWriter().tag(1, WireType.LengthDelimited).string(text).finish();
}

/** A protobuf message whose fields are read by number. */
export class Message {
  readonly #fields: [number: number, value: number | Uint8Array][] = [];

  constructor(bytes: Uint8Array) {
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
      const [number, type] = reader.tag();
      if (type === WireType.Varint) this.#fields.push([number, Number(reader.int64())]);
      else if (type === WireType.LengthDelimited) this.#fields.push([number, reader.bytes()]);
      else reader.skip(type, number);
    }
  }

  messages(number: number): Message[] {
    return this.#bytes(number).map((bytes) => new Message(bytes));
  }

  texts(number: number): string[] {
    return this.#bytes(number).map((bytes) => Buffer.from(bytes).toString());
  }

  text(number: number): string {
    return this.texts(number).at(-1) ?? '';
  }

  /** Packed or not. */
  integers(number: number): number[] {
    return this.#values(number).flatMap((value) => {
      if (typeof value === 'number') return [value];
      const packed: number[] = [];
      for (const reader = new BinaryReader(value); reader.pos < reader.len;)
        packed.push(Number(reader.int64()));
      return packed;
    });
  }

  #values(wanted: number): (number | Uint8Array)[] {
    return this.#fields.filter(([number]) => number === wanted).map(([, value]) => value);
  }

  #bytes(number: number): Uint8Array[] {
    return this.#values(number).filter((value) => typeof value !== 'number');
  }
}
