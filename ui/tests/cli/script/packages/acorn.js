const acorn = require('acorn');
const source = require('fs').readFileSync(require.resolve('lodash/core.min'), 'utf8');
const tree = acorn.parse(source, { ecmaVersion: 'latest', locations: true });
const counts = {};
JSON.stringify(tree, (key, value) => {
  if (key === 'type') counts[value] = (counts[value] ?? 0) + 1;
  return value;
});
console.log(counts);
console.dir(
  acorn.parse('class A { #x = 1n; async *f([a = /b/u]) { yield `c${a?.d}`; } }', {
    ecmaVersion: 'latest',
  }),
  { depth: null },
);
try {
  acorn.parse('let a; let a;', { ecmaVersion: 2020 });
} catch (error) {
  console.log(error.message, error.loc);
}
