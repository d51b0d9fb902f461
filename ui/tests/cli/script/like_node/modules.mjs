import './modules/first.mjs';
import common, { named, 'odd name' as odd, passedOn } from './modules/common.cjs';
import { named as reexported } from './modules/bundled.cjs';
import data from './modules/data.json' with { type: 'json' };
import * as detected from './modules/detected.js';
import { which } from './modules/packages.mjs';
import { createRequire } from 'node:module';
import path, { basename } from 'path';

console.log(
  common.named === named,
  reexported === named,
  named,
  odd,
  passedOn,
  data,
  detected,
  which,
  path.basename === basename,
);
console.log(
  basename(import.meta.url),
  basename(import.meta.dirname),
  import.meta.resolve('./x.js').endsWith('/x.js'),
);
const require = createRequire(import.meta.url);
console.log(
  require('./modules/common.cjs') === common,
  require('./modules/first.mjs'),
  require('./modules/data.json') === data,
);
console.log((await import('./modules/first.mjs?again')).value);
console.log(await common.later());
for (const specifier of [
  './modules/first',
  'no-such-package',
  'node:nothing',
  './modules/data.json',
]) {
  await import(specifier).catch((error) =>
    console.log(specifier, error.code.replace('ASSERTION_TYPE', 'ATTRIBUTE')),
  );
}
