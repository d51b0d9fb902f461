exports.cycle = Object.keys(require('../common.cjs'));
