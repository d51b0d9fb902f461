/**
 * Fourier transforms on typed arrays.
 * @param {number} rounds
 */
function main(rounds) {
  const size = 1 << 15;
  const cosines = Float64Array.from({ length: size / 2 }, (_, i) => Math.cos((2 * Math.PI * i) / size));
  const sines = Float64Array.from({ length: size / 2 }, (_, i) => -Math.sin((2 * Math.PI * i) / size));
  const [real, imaginary] = [new Float64Array(size), new Float64Array(size)];
  let power = 0;
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < size; i++) real[i] = (i * (round + 3)) % 11;
    transform(real, imaginary.fill(0), cosines, sines);
    power += Math.abs(real[round]);
  }
  return power.toFixed(2);
}

/**
 * In place; the result is in bit-reversed order.
 * @param {Float64Array} real
 * @param {Float64Array} imaginary
 * @param {Float64Array} cosines
 * @param {Float64Array} sines
 */
function transform(real, imaginary, cosines, sines) {
  for (let half = real.length >> 1, step = 1; half > 0; half >>= 1, step <<= 1) {
    for (let start = 0; start < real.length; start += 2 * half) {
      for (let i = start, angle = 0; i < start + half; i++, angle += step) {
        const x = real[i] - real[i + half];
        const y = imaginary[i] - imaginary[i + half];
        real[i] += real[i + half];
        imaginary[i] += imaginary[i + half];
        real[i + half] = x * cosines[angle] - y * sines[angle];
        imaginary[i + half] = x * sines[angle] + y * cosines[angle];
      }
    }
  }
}
