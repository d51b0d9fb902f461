const big = (1n << 128n) - 1n;
print(big + 1n, 1n - big, big * -big, big / 10n, -big % 10n);
print(big & -256n, (big >> 65n) ^ 1n, -big >> 127n, 3n << 64n);
print(BigInt.asIntN(64, big), BigInt.asUintN(70, -1n), BigInt.asIntN(0, -5n), Number(big));
print(BigInt("7".repeat(9001)) % 1000000007n, (7n ** 40n).toString(36));
for (const tooLarge of [() => 1n << 2n ** 40n, () => 3n ** 10n ** 10n, () => BigInt.asUintN(2 ** 40, -1n)]) {
  try {
    tooLarge();
  } catch (error) {
    print(error);
  }
}
// expect: 340282366920938463463374607431768211456 -340282366920938463463374607431768211454 -115792089237316195423570985008687907852589419931798687112530834793049593217025 34028236692093846346337460743176821145 -5
// expect: 340282366920938463463374607431768211200 9223372036854775806 -2 55340232221128654848
// expect: -1 1180591620717411303423 0 3.402823669209385e+38
// expect: 192787945 d8ag0h6bn4n4azact0syip
// expect: RangeError: Maximum BigInt size exceeded
// expect: RangeError: Maximum BigInt size exceeded
// expect: RangeError: Maximum BigInt size exceeded
