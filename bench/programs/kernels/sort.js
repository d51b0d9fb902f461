/**
 * Recursive quicksort of an array of small integers.
 * @param {number} rounds
 */
function main(rounds) {
  const numbers = Array.from({ length: 150000 }, () => 0);
  let [seed, medians] = [1, 0];
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < numbers.length; i++) numbers[i] = seed = (Math.imul(seed, 1664525) + 12345) & 0xfffffff;
    quicksort(numbers, 0, numbers.length - 1);
    medians += numbers[numbers.length >> 1];
  }
  return medians;
}

/**
 * @param {number[]} numbers
 * @param {number} first
 * @param {number} last
 */
function quicksort(numbers, first, last) {
  if (first >= last) return;
  const pivot = numbers[(first + last) >> 1];
  let left = first;
  let right = last;
  while (left <= right) {
    while (numbers[left] < pivot) left++;
    while (numbers[right] > pivot) right--;
    if (left <= right) {
      const swapped = numbers[left];
      numbers[left++] = numbers[right];
      numbers[right--] = swapped;
    }
  }
  quicksort(numbers, first, right);
  quicksort(numbers, left, last);
}
