const { StringDecoder } = require('string_decoder');
const attempt = (action) => {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};

for (const encoding of ['utf8', 'utf16le', 'latin1', 'ascii', 'base64', 'base64url', 'hex']) {
  const text = 'aé€😀\ud800ÿ>?';
  console.log(
    encoding,
    [Buffer.from(text).toString(encoding)],
    Buffer.from('4a6f-_8=zz', encoding),
  );
  const decoder = new StringDecoder(encoding);
  console.log(
    [...Buffer.from('é😀x€')].map((byte) => decoder.write(Buffer.of(byte))),
    [decoder.end()],
  );
}
console.log(
  Buffer.byteLength('é😀'),
  Buffer.byteLength('aGk=', 'base64'),
  Buffer.from([0xff, 0xc3, 65]).toString(),
  Buffer.alloc(60),
  Buffer.alloc(0),
);
const bytes = Buffer.alloc(16, 'ab');
console.log(
  bytes.write('€€', 12),
  bytes,
  bytes.indexOf('ba'),
  bytes.lastIndexOf(97),
  bytes.includes('zz'),
  bytes.indexOf('a', -6),
  bytes.toString('hex', 2, 5),
);
bytes.slice(1, 3).fill(0);
console.log(
  bytes,
  bytes instanceof Uint8Array,
  Buffer.isBuffer(bytes.subarray(1)),
  bytes.map((byte) => byte + 1),
  JSON.stringify(Buffer.of(1)),
);
for (const [type, value] of [
  ['Int8', -5],
  ['UInt16LE', 513],
  ['Int32BE', -70000],
  ['Uint32LE', 2 ** 32 - 2],
  ['FloatLE', 0.5],
  ['DoubleBE', -1e300],
  ['BigInt64LE', -9n],
  ['BigUInt64BE', 2n ** 63n],
]) {
  const target = Buffer.alloc(9);
  console.log(target[`write${type}`](value, 1), target, target[`read${type}`](1));
}
console.log(
  bytes.writeIntLE(-(2 ** 40), 0, 6),
  bytes.readIntLE(0, 6),
  bytes.readUIntBE(0, 3),
  Buffer.of(1, 2, 3, 4).swap16(),
);
console.log(
  Buffer.concat([Buffer.of(1, 2), Uint8Array.of(3, 4)], 3),
  Buffer.compare(Buffer.of(1), Buffer.of(1, 0)),
  Buffer.of(1).equals(Buffer.of(1)),
);
console.log(
  Buffer.of(7, 8, 9).copy(bytes, 14),
  bytes.subarray(13),
  Buffer.from(new Uint16Array([258]).buffer),
  Buffer.from({ type: 'Buffer', data: [1] }),
);
attempt(() => bytes.readInt32LE(13));
attempt(() => bytes.writeUInt8(256));
attempt(() => Buffer.from(5));
attempt(() => bytes.toString('klingon'));
attempt(() => [btoa('hé'), atob(' aOk= ')]);
attempt(() => btoa('€'));

const encoded = new TextEncoder().encode('\ufeffé😀');
const streaming = new TextDecoder();
console.log(
  encoded,
  [new TextDecoder().decode(encoded)],
  [...encoded].map((byte) => streaming.decode(Uint8Array.of(byte), { stream: true })),
);
console.log(
  new TextEncoder().encodeInto('a😀é', new Uint8Array(6)),
  new TextDecoder('utf-16le').decode(Uint8Array.of(65, 0)),
  new TextDecoder('latin1').encoding,
);
attempt(() => new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(0xff)));

const original = {
  date: new Date(5),
  map: new Map([[1, new Set([2])]]),
  view: new Uint8Array(2),
  pattern: /a/g,
  holes: [1, , 3],
  point: new (class P {
    x = 1;
  })(),
};
original.self = original;
const copy = structuredClone(original);
console.log(
  copy,
  copy.self === copy,
  copy.map !== original.map,
  structuredClone(new RangeError('r')) instanceof RangeError,
);
attempt(() => structuredClone({ f() {} }));
