/** @typedef {{ x: number, y: number, vx: number, vy: number, mass: number }} Body */

/**
 * Gravity between objects with floating-point fields.
 * @param {number} rounds
 */
function main(rounds) {
  const bodies = Array.from({ length: 60 }, (_, i) => ({
    x: (i % 8) + 0.5,
    y: i / 7 + 0.25,
    vx: 0.01 * ((i % 3) - 1.5),
    vy: 0.02,
    mass: 1.5 + (i % 4),
  }));
  for (let step = 0; step < rounds * 50; step++) advance(bodies, 0.001);
  return bodies[0].x.toFixed(6);
}

/**
 * @param {Body[]} bodies
 * @param {number} seconds
 */
function advance(bodies, seconds) {
  for (const body of bodies) {
    for (let i = 0; i < bodies.length; i++) {
      const dx = bodies[i].x - body.x;
      const dy = bodies[i].y - body.y;
      const squared = dx * dx + dy * dy + 0.1;
      const pull = (bodies[i].mass * seconds) / (squared * Math.sqrt(squared));
      body.vx += dx * pull;
      body.vy += dy * pull;
    }
  }
  for (const body of bodies) {
    body.x += body.vx * seconds;
    body.y += body.vy * seconds;
  }
}
