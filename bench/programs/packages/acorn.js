/**
 * Parses a large library.
 * @param {number} rounds
 * @param {any} acorn
 * @param {string} source
 */
function main(rounds, acorn, source) {
  let sum = 0;
  for (let round = 0; round < rounds; round++) {
    const onToken = (token) => void (sum = (sum + token.end) % 1000003);
    sum += acorn.parse(source, { ecmaVersion: 'latest', locations: true, onToken }).body.length;
  }
  return sum;
}
