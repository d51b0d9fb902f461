console.log('then CommonJS', this === exports, module.loaded, require.main, module.id === __filename);
exports.named = require('./lib').cycle;
exports['odd name'] = require('./dual/package.json').name;
Object.defineProperty(exports, 'passedOn', { value: require('#own') });
exports.later = () => import('./detected.js');
for (const request of ['./nothing', '#missing']) {
  try {
    require(request);
  } catch (error) {
    console.log(error.code);
  }
}
