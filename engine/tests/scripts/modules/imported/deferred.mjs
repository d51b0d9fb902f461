print("deferred runs");
export const value = 2;
