/**
 * Sorts, groups, copies and formats a list of orders.
 * @param {number} rounds
 * @param {any} _
 */
function main(rounds, _) {
  const orders = _.times(1500, (id) => ({
    id,
    customer: { name: `customer number ${(id * 7919) % 211}`, region: ['north', 'south', 'east'][id % 3] },
    lines: _.times(1 + (id % 4), (line) => ({ sku: (id + line * 31) % 97, price: (id * 13 + line) % 500 })),
  }));
  const describe = _.template('<%- name %> owes <%= total %>');
  let sum = 0;
  for (let round = 0; round < rounds; round++) {
    const copy = _.cloneDeep(orders);
    const bills = _(copy)
      .groupBy('customer.name')
      .map((own, name) => ({ name: _.camelCase(name), total: _.sumBy(_.flatMap(own, 'lines'), 'price') }))
      .orderBy(['total', 'name'], ['desc', 'asc'])
      .map(describe)
      .value();
    const merged = copy.slice(0, 300).reduce((all, order) => _.merge(all, _.pick(order, 'customer', 'lines')), {});
    sum += bills.join().length + _.uniqBy(_.flatMap(copy, 'lines'), 'sku').length;
    sum += Number(_.isEqual(copy, orders)) + _.size(merged.lines);
  }
  return sum;
}
