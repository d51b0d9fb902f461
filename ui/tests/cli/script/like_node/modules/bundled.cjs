var common = require('./common.cjs');

Object.keys(common).forEach(function (k) {
  if (k !== 'default' && !Object.prototype.hasOwnProperty.call(exports, k)) exports[k] = common[k];
});
