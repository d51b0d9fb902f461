print("quick runs");
export const value = 1;
