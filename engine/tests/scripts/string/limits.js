function failure(action) {
  try {
    action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

print(failure(() => "ab".repeat(2 ** 28))); // expect: RangeError: Invalid string length
print(failure(() => "a".repeat(-1))); // expect: RangeError: Invalid count value: -1
print(failure(() => "a".padStart(2 ** 53, "xy"))); // expect: RangeError: Invalid string length
print("".repeat(2 ** 40).length, "a".padEnd(2 ** 40, "").length); // expect: 0 1

// A string just under the limit costs nothing until it is read.
const huge = "ab".repeat(2 ** 27);
print(huge.length, failure(() => huge.concat(huge)));
// expect: 268435456 RangeError: Invalid string length
print("7".padStart(8, "abc"), "abc".repeat(11));
// expect: abcabca7 abcabcabcabcabcabcabcabcabcabcabc
