function failure(action) {
  try {
    action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

const again = (text) => JSON.stringify(JSON.parse(text));

print(again('[{"a":1,"b":2},{"b":3,"a":4},{"a":5,"b":6},{"a":1,"a":2},{"b":0,"1":0},{}]'));
// expect: [{"a":1,"b":2},{"b":3,"a":4},{"a":5,"b":6},{"a":2},{"1":0,"b":0},{}]
print(again('[0.1, -1.25e2, 123456789012345678, 0.000001, "\\u00e9\\n\\ud800", "Ā\\/"]'));
// expect: [0.1,-125,123456789012345680,0.000001,"é\n\ud800","Ā/"]
print(1 / JSON.parse("-0"), Object.keys(JSON.parse('{"__proto__":[]}')).join());
// expect: -Infinity __proto__

const source = (key, value, context) => context.source ?? value;
print(JSON.stringify(JSON.parse('{"big": 9007199254740993, "list": [1.0, "\\u0041"]}', source)));
// expect: {"big":"9007199254740993","list":["1.0","\"\\u0041\""]}

print(failure(() => JSON.parse(""))); // expect: SyntaxError: Unexpected end of JSON input
print(failure(() => JSON.parse('{\n  "a": 1,\n}')));
// expect: SyntaxError: Expected double-quoted property name in JSON at position 12 (line 3 column 1)
print(failure(() => JSON.parse("[1 2]")));
// expect: SyntaxError: Expected ',' or ']' after array element in JSON at position 3 (line 1 column 4)
print(failure(() => JSON.parse('{"a long enough key": nope, "another": 1}')));
// expect: SyntaxError: Unexpected token 'o', ..."gh key": nope, "anot"... is not valid JSON
print(failure(() => JSON.parse(undefined))); // expect: SyntaxError: "undefined" is not valid JSON
