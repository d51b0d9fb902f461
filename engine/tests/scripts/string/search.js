// Enough false starts to leave the first-unit scan, in both widths and directions.
for (const letter of ["b", "\u0100"]) {
  const haystack = "a".repeat(500) + letter + "a".repeat(500) + letter + "a";
  const needle = "a".repeat(40) + letter;
  print(haystack.indexOf(needle), haystack.indexOf(needle, 461), haystack.indexOf(needle, 962));
  print(haystack.lastIndexOf(needle), haystack.lastIndexOf(needle, 960));
}
// expect: 460 961 -1
// expect: 961 460
// expect: 460 961 -1
// expect: 961 460

// The two bytes of one unit are no match for halves of its neighbours.
print("\u0100\u0100\u0100".indexOf("\u0001\u0001")); // expect: -1
print("\u0100abc".slice(1).includes("bc"), "abc".includes("\u0162")); // expect: true false
print("abc".indexOf("", 9), "abc".lastIndexOf(""), "abc".lastIndexOf("c", -1)); // expect: 3 3 -1
print(JSON.stringify(["a,b,".split(","), "ab".split(""), "".split(""), "a b c".split(" ", 2)]));
// expect: [["a","b",""],["a","b"],[],["a","b"]]
print("a-b-c".replace("-", "[$`|$&|$'|$$|$1]"), "aaa".replaceAll("aa", "b"));
// expect: a[a|-|b-c|$|$1]b-c ba
print("ab".replaceAll("", (_, index) => index)); // expect: 0a1b2
