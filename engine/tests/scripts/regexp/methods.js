// An own property sends a regular expression down the spec's path, which must agree.
for (const prepare of [(regexp) => regexp, (regexp) => Object.assign(regexp, { own: 1 })]) {
  const show = (...values) => JSON.stringify(values);
  print(show("a1b22".match(prepare(/\d+/g)), "ab".search(prepare(/b/)), "a".match(prepare(/b/g))));
  print(show("a, b;c".split(prepare(/(,) |;/)), "😀a".split(prepare(/(?:)/u))));
  print("2024-05".replace(prepare(/(?<year>\d+)-(\d+)/), "$2/$<year>$<none> $3 $02$10"));
  print("😀b".replace(prepare(/(?:)/gu), "-"), "aaba".replace(prepare(/a/gy), "x"));
  print("k=v".replace(prepare(/(?<key>\w)=(x)?/), show));
  print([..."a1b2".matchAll(prepare(/\d/g))].map((match) => match.index).join());
}
// expect: [["1","22"],1,null]
// expect: [["a",",","b",null,"c"],["😀","a"]]
// expect: 05/2024 $3 0520240
// expect: -😀-b- xxba
// expect: ["k=","k",null,0,"k=v",{"key":"k"}]v
// expect: 1,3
// expect: [["1","22"],1,null]
// expect: [["a",",","b",null,"c"],["😀","a"]]
// expect: 05/2024 $3 0520240
// expect: -😀-b- xxba
// expect: ["k=","k",null,0,"k=v",{"key":"k"}]v
// expect: 1,3

const match = /(?<word>b+)(c)?/d.exec("abb");
print(Object.keys(match).join(), JSON.stringify([match, match.indices, match.indices.groups]));
// expect: 0,1,2,index,input,groups,indices [["bb","bb",null],[[1,3],[1,3],null],{"word":[1,3]}]
print(RegExp.$1, RegExp["$`"], RegExp.input, RegExp.$2 === ""); // expect: bb a abb true

// A function that uses the same regular expression does not disturb the outer search.
const digits = /\d/g;
print("1 2".replace(digits, (digit) => `${digit}${digit}`.replace(digits, "<$&>")));
// expect: <1><1> <2><2>

print(String(new RegExp("/[/]\n", "yg")), String(RegExp("")), RegExp.escape("a.b-c d"));
// expect: /\/[/]\n/gy /(?:)/ \x61\.b\x2dc\x20d
