const log = [];
const resource = (name, error) => ({ [Symbol.dispose]() { log.push(name); if (error) throw error; } });

function inOrder() {
  using a = resource("a"), none = null, b = resource("b");
  for (using each of [resource("first"), resource("second")]) log.push("body");
  return "result";
}
print(inOrder(), log.splice(0)); // expect: result body,first,body,second,b,a

try {
  using failing = resource("failing", "disposal");
  throw "body";
} catch (error) {
  print(error.name, error.error, error.suppressed); // expect: SuppressedError disposal body
}

(async () => {
  {
    await using slow = { async [Symbol.asyncDispose]() { await null; print("disposed"); } };
    print("inside"); // expect: inside
  } // expect: disposed
  print("after"); // expect: after
})();
