// One huge array of small objects. A unit is a stretch of it.

const STRETCH = 25000;

/** @param {number} units */
function build(units) {
  const all = [];
  for (let i = 0; i < units * STRETCH; i++) all.push({ id: i, version: 0 });
  return all;
}

/**
 * @param {{ id: number, version: number }[]} all
 * @param {number} unit
 */
function renew(all, unit) {
  for (let i = unit * STRETCH; i < (unit + 1) * STRETCH; i++) all[i] = { id: i, version: all[i].version + 1 };
}
