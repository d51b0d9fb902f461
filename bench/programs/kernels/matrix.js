/**
 * Multiplies matrices held as arrays of rows.
 * @param {number} rounds
 */
function main(rounds) {
  const size = 180;
  const filled = (/** @type {number} */ seed) =>
    Array.from({ length: size }, (_, row) => Array.from({ length: size }, (_, column) => ((row * seed + column) % 17) / 16.5));
  const [a, b, product] = [filled(3), filled(5), filled(7)];
  let trace = 0;
  for (let round = 0; round < rounds; round++) {
    multiply(a, b, product);
    trace += product[round % size][round % size];
  }
  return trace.toFixed(6);
}

/**
 * @param {number[][]} a
 * @param {number[][]} b
 * @param {number[][]} product
 */
function multiply(a, b, product) {
  for (let row = 0; row < a.length; row++) {
    for (let column = 0; column < a.length; column++) {
      let sum = 0;
      for (let k = 0; k < a.length; k++) sum += a[row][k] * b[k][column];
      product[row][column] = sum;
    }
  }
}
