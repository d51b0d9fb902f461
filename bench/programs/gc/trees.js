// A forest of binary trees. A unit is one tree.

/** @param {number} depth */
function tree(depth) {
  return depth === 0 ? null : { left: tree(depth - 1), right: tree(depth - 1) };
}

/** @param {number} units */
function build(units) {
  return Array.from({ length: units }, () => tree(15));
}

/**
 * @param {object[]} forest
 * @param {number} unit
 */
function renew(forest, unit) {
  forest[unit] = tree(15);
}
