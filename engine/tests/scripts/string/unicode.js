const show = (...strings) => strings.map(escape).join(" ");

print(show("Straße ÿµ".toUpperCase(), "ΟΔΟΣ Σ".toLowerCase(), "A\ud800B".toLowerCase()));
// expect: STRASSE%20%u0178%u039C %u03BF%u03B4%u03BF%u03C2%20%u03C3 a%uD800b
print(show("é\udc00".normalize("NFD"), "e\u0301".normalize(), "\ufb01".normalize("NFKC")));
// expect: e%u0301%uDC00 %E9 fi
print(show(..."a😀\ud83d"), show("\ud83d😀".toWellFormed()), "😀".isWellFormed());
// expect: a %uD83D%uDE00 %uD83D %uFFFD%uD83D%uDE00 true
print(show("\ufeff\u00a0 a\u0085\u2028".trim())); // expect: a%85

const sorted = (words, options) => words.sort((a, b) => a.localeCompare(b, "en", options));
print(sorted(["b", "B", "a", "_a", "A", "1", "ab", "a b"]).join()); // expect: _a,1,a,A,a b,ab,b,B
print(sorted(["zoo", "été", "Eté", "etc", "øl", "om", "ete"]).join());
// expect: etc,ete,Eté,été,øl,om,zoo
print(sorted(["v10", "v9", "v1.12", "v1.2"], { numeric: true }).join());
// expect: v1.2,v1.12,v9,v10
print("a".localeCompare("Á", "en", { sensitivity: "base" }), "é".localeCompare("e\u0301"));
// expect: 0 0
