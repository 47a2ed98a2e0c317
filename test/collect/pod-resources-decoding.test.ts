import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodePodResources } from '../../src/collect/pod-resources.js';
import { Message } from '../../src/kube/protobuf.js';

const name = fc.stringMatching(/^[a-z][a-z0-9-]{0,12}$/);
const cpus = fc.uniqueArray(fc.nat(1000)).map((ids) => ids.sort((a, b) => a - b));

test("any containers' CPUs are decoded, packed or not, past fields that we do not know", () => {
  const containers = fc.array(fc.record({ pod: name, namespace: name, container: name, cpus }));
  fc.assert(
    fc.property(containers, fc.boolean(), (expected, packed) => {
      const writer = new BinaryWriter();
      const field = (number) => writer.tag(number, WireType.LengthDelimited);
      for (const each of expected) {
        field(1).fork();
        field(1).string(each.pod);
        field(2).string(each.namespace);
        field(3).fork();
        field(1).string(each.container);
        writer.tag(98, WireType.Bit64).double(1);
        if (packed) field(3).fork();
        for (const cpu of each.cpus) (packed ? writer : writer.tag(3, WireType.Varint)).int64(cpu);
        if (packed) writer.join();
        writer.join().join();
      }
      expect(decodePodResources(new Message(writer.finish()))).toMatchObject(expected);
    }),
    { seed: 1, numRuns: 50 },
  );
});
