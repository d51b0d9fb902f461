const WIDTH = 400;

/**
 * Heat spreading over a grid.
 * @param {number} rounds
 */
function main(rounds) {
  let heat = Float64Array.from({ length: WIDTH * WIDTH }, (_, i) => (i * 37) % 101);
  let next = heat.slice();
  for (let round = 0; round < rounds; round++) {
    spread(heat, next);
    [heat, next] = [next, heat];
  }
  return heat[WIDTH * 5 + 5].toFixed(6);
}

/**
 * @param {Float64Array} heat
 * @param {Float64Array} next
 */
function spread(heat, next) {
  for (let y = 1; y < WIDTH - 1; y++) {
    for (let at = y * WIDTH + 1; at < (y + 1) * WIDTH - 1; at++) {
      next[at] = 0.6 * heat[at] + 0.1 * (heat[at - 1] + heat[at + 1] + heat[at - WIDTH] + heat[at + WIDTH]);
    }
  }
}
