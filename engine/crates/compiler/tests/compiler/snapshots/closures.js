function counter(step, unused) {
  let count = 0;
  const big = [unused];
  function neverCalled() {}
  function late() {
    return limit;
  }
  const limit = big.length;
  return () => (count += step) < late();
}
