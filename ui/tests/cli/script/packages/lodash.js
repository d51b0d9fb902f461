const _ = require('lodash');
const people = _.times(50, (id) => ({
  id,
  age: (id * 37) % 23,
  tags: _.words(_.startCase(`déjàVu${id % 3}`)),
}));
console.log(
  _(people)
    .groupBy('age')
    .mapValues((group) => _.sumBy(group, 'id'))
    .toPairs()
    .orderBy([1], ['desc'])
    .take(8)
    .value(),
);
console.log(
  _.template('<% _.each(list, (x) => { %><%- x %>,<% }) %>')({ list: ['<a>', 2] }),
  _.isEqual(people, _.cloneDeep(people)),
);
console.log(
  _.merge({ a: [{ b: 1 }] }, { a: [{ c: 2 }], d: Buffer.of(1) }),
  _.uniq(_.flatMap(people, 'tags')),
  _.curry((a, b) => a + b)(1)(2),
);
console.log(
  require('lodash/fp').flow(require('lodash/fp').map('age'), require('lodash/max'))(people),
);
const debounced = _.debounce(console.log, 5);
['dropped', 'kept'].forEach((word) => debounced(word));
