import { hoisted, later } from "../bindings.mjs";

export const early = hoisted();
export let tooEarly;
try { later; } catch (error) { tooEarly = error.name; }
