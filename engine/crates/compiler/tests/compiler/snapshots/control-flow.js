function sum(list) {
  var total = 0;
  for (var i = 0; i < list.length; i++) {
    if (list[i] < 0) break;
    total += list[i];
  }
  return total;
  unreachable();
}

function find(items, test) {
  for (const item of items) if (test(item)) return item;
}

function dispatch(kind) {
  switch (kind) {
    case 1:
    case 2:
      return "low";
    case 4:
    case 1000:
      return "high";
  }
}

function guarded(lock) {
  try {
    return lock.use();
  } finally {
    lock.release();
  }
}
