const log = [];
function* naturals(name) {
  try {
    for (let n = 1; ; n++) yield n;
  } finally {
    log.push(name);
  }
}
print(naturals("a").filter((n) => n % 2).map((n) => n * n).drop(1).take(3).toArray().join(), log.splice(0).join());
// expect: 9,25,49 a
print(naturals("outer").flatMap(() => naturals("inner")).find((n) => n > 2), log.splice(0).join());
// expect: 3 inner,outer
print([...Iterator.concat([1], new Set([2, 3]))].join(), Iterator.from("abc").reduce((a, b) => b + a));
// expect: 1,2,3 cba
Array.fromAsync([Promise.resolve(1), 2], async (n) => n * 2).then((array) => print(array.join()));
// expect: 2,4
