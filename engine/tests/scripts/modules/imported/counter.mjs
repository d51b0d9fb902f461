export let count = 0;
export function increment() { count++; }
export default "default";
export * as self from "./counter.mjs";
