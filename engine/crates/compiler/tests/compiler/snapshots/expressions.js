function arithmetic(a, b) {
  return ((a + b) * 2 - a.length / b) | (1 << 4);
}

function tests(value) {
  if (value == null || typeof value === "string") return -1;
  return value.kind === "list" && value.items?.length > 0 ? 1 : 0;
}

function calls(list, i) {
  list.push({ index: i, pair: [list[i++], 0] });
  return Math.max(list[i], i);
}

function assignedWhileWaiting(a) {
  return a + (a = 1);
}
