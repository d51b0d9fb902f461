// Large weak maps whose keys live in arrays. A unit is one array of keys.

const KEYS = 10000;
const MAPS = 8;

/** @typedef {{ maps: WeakMap<object, object>[], keys: object[][] }} Kept */

/** @param {number} units */
function build(units) {
  const kept = { maps: Array.from({ length: MAPS }, () => new WeakMap()), keys: [] };
  for (let unit = 0; unit < units; unit++) renew(kept, unit);
  return kept;
}

/**
 * @param {Kept} kept
 * @param {number} unit
 */
function renew(kept, unit) {
  kept.keys[unit] = Array.from({ length: KEYS }, (_, id) => ({ id }));
  for (const key of kept.keys[unit]) kept.maps[unit % MAPS].set(key, { key, notes: [unit, unit, unit, unit] });
}
