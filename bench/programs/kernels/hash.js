/**
 * A table-driven checksum and a multiplying hash, in 32-bit integers.
 * @param {number} rounds
 */
function main(rounds) {
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
    return byte;
  });
  const bytes = Uint8Array.from({ length: 200000 }, (_, i) => (i * i) % 251);
  let digest = 0;
  for (let round = 0; round < rounds; round++) digest = mix(bytes, checksum(bytes, table, digest));
  return digest;
}

/**
 * @param {Uint8Array} bytes
 * @param {Int32Array} table
 * @param {number} crc
 */
function checksum(bytes, table, crc) {
  for (let i = 0; i < bytes.length; i++) crc = table[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  return crc;
}

/**
 * @param {Uint8Array} bytes
 * @param {number} hash
 */
function mix(bytes, hash) {
  for (let i = 0; i < bytes.length; i++) {
    hash = Math.imul(hash ^ bytes[i], 0x9e3779b1);
    hash = (hash << 13) | (hash >>> 19);
  }
  return hash;
}
