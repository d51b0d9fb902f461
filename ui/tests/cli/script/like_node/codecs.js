const crypto = require('node:crypto');
const { Readable } = require('node:stream');
const consumers = require('node:stream/consumers');
const zlib = require('node:zlib');
const attempt = (action) => {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name, error.code);
  }
};

const text = Array.from({ length: 30000 }, (_, index) => (index * index).toString(36)).join('é');
for (const name of ['md5', 'sha1', 'sha224', 'SHA256', 'sha384', 'RSA-SHA512', 'sha512-256']) {
  const hash = crypto.createHash(name).update(text).update('ff', 'hex');
  console.log(hash.copy().update(Uint16Array.of(1, 2)).digest('base64'), hash.digest('hex'));
  for (const key of ['key', text])
    console.log(crypto.createHmac(name, key).update('a').digest('hex'));
  console.log(crypto.pbkdf2Sync('word', 'salt', 3, 70, name).toString('base64'));
  attempt(() => hash.update('more'));
}
attempt(() => crypto.createHash('md5').update(1));
console.log(crypto.hash('sha1', 'a'), crypto.createHash('md5').end('a').read());
console.log(
  ['ab', 'ac'].map((other) => crypto.timingSafeEqual(Buffer.from('ab'), Buffer.from(other))),
);

const drawn = (draw) => new Set(Array.from({ length: 300 }, draw));
console.log(
  [...drawn(() => crypto.randomInt(-1, 2))].sort(),
  drawn(() => crypto.randomBytes(16).toString('hex')).size,
);
console.log(
  [...drawn(() => crypto.randomUUID())].every((id) =>
    /^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$/.test(id),
  ),
);
console.log(crypto.randomFillSync(new BigUint64Array(3), 1, 1).map((word) => BigInt(word > 0n)));
console.log(globalThis.crypto.getRandomValues(new BigUint64Array(1))[0] > 0n);
attempt(() => crypto.randomBytes(-1));

for (const [pack, unpack] of [
  ['deflate', 'inflate'],
  ['deflateRaw', 'inflateRaw'],
  ['gzip', 'gunzip'],
  ['gzip', 'unzip'],
]) {
  for (const options of [
    undefined,
    { level: 1, chunkSize: 64 },
    { windowBits: 9, strategy: zlib.constants.Z_RLE },
  ]) {
    const packed = zlib[`${pack}Sync`](text, options);
    console.log(
      packed.length < text.length,
      zlib[`${unpack}Sync`](packed, options).toString() === text,
    );
  }
}
const gzipped = zlib.gzipSync('ab');
console.log(gzipped, zlib.crc32('ab'), zlib.inflateSync(zlib.deflateSync('')));
attempt(() => zlib.gunzipSync(Buffer.concat([gzipped, gzipped, Buffer.alloc(3)])));
attempt(() => zlib.gunzipSync(gzipped.subarray(0, -1)));
attempt(() =>
  zlib.gunzipSync(gzipped.subarray(0, -1), { finishFlush: zlib.constants.Z_SYNC_FLUSH }),
);
attempt(() => zlib.inflateSync(gzipped));
attempt(() => zlib.gunzipSync(gzipped, { maxOutputLength: 1 }));
attempt(() => zlib.deflateSync('', { level: 10 }));

(async () => {
  const unpacked = Readable.from([text, text]).pipe(zlib.createGzip()).pipe(zlib.createGunzip());
  console.log((await consumers.text(unpacked)) === text + text);
  const deflater = zlib.createDeflateRaw();
  deflater.write('flushed');
  await new Promise((resolve) => deflater.flush(resolve));
  console.log(
    `${zlib.inflateRawSync(deflater.read(), { finishFlush: zlib.constants.Z_SYNC_FLUSH })}`,
  );
  zlib.inflate('nonsense', (error) => console.log(error.message, error.errno));
})();
